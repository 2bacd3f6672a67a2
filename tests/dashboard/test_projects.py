"""The admin's view of all projects, their limits and keys, and working inside one."""

import re

from tests.dashboard.test_pages import listed
from tests.dashboard.visitor import Visitor
from tests.support.api import Api
from tests.support.marks import only_sqlite


def add_project(server, name: str) -> tuple[str, Api]:
    id = server.post("/v1/projects", {"name": name})["project"]["id"]
    return id, server.with_key(project=id)


def test_limits_are_edited_shown_and_met_in_forms(server, visitor, receiver):
    _, billing = add_project(server, "billing")
    receiver.answer = 500
    billing.put("job", cron="@hourly", url=receiver.url(), retry={"maxAttempts": 1})
    server.advance("2027-01-01T02:00:00Z")
    form = visitor.open("/projects").follow("billing")
    server.call("PATCH", "/v1/projects/billing", {"limits": {"maxConcurrency": 7}})

    assert form.press("Save changes", allowedDestinations="10.0.0.1/8").errors["allowedDestinations"]
    saved = form.press(
        "Save changes",
        {"limits.maxSchedules": "1", "limits.maxEndpoints": "1"},
        allowedDestinations="10.0.0.0/8, ::1",
    )

    assert re.search("billing 1 of 1 1 of 1 0 of 7 0 2 ?2 failed", visitor.open("/projects").text)
    member = Visitor.signed_in(billing)
    usage = member.open("/usage").text
    assert "10.0.0.0/8, ::1/128" in usage
    assert "Fri 1 Jan 2027 2 calls, 2 failed" in usage
    for path, button in (("/new-schedule", "Create schedule"), ("/new-endpoint", "Create endpoint")):
        refused = member.open(path).press(button, url=receiver.url(), description="kept")
        assert "Nothing was saved. This project may have 1 " in refused.text
        assert refused.form(button).values["description"] == "kept"
    for typed, stored in (("None", []), ("", None)):
        saved = saved.press("Save changes", allowedDestinations=typed)
        assert server.get("/v1/projects/billing")["project"]["allowedDestinations"] == stored


@only_sqlite
def test_each_tab_of_the_admin_acts_in_its_own_project(server, visitor, receiver):
    id, billing = add_project(server, "billing")
    for api in (server, billing):
        api.put("job", cron="@daily", url=receiver.url())
    ours = visitor.open("/schedules/job")
    theirs = visitor.open("/projects/billing").follow("Enter").follow("Schedules").follow("job")

    paused = theirs.press("Pause")
    ours.press("Cancel")

    assert [api.schedule("job")["status"] for api in (server, billing)] == ["cancelled", "paused"]
    assert "You are in the project billing , as the admin." in paused.text
    assert "You are in the project" not in visitor.open("/").text
    actor = billing.schedule("job")["stopped"]["actor"]
    assert (actor["type"], actor["name"]) == ("dashboard", "admin")
    leaving = {text for address, text in paused.links if f"/in/{id}/" not in address}
    assert leaving == {"Keys", "Projects", "Leave it", "API reference"}

    visitor.http.cookies.clear()
    assert visitor.open(f"/in/{id}/").press("Sign in", key=server.key).url.path == f"/in/{id}/"
    assert visitor.open("/in/none/").status == 404


@only_sqlite
def test_a_key_gets_an_end_and_a_prefix_and_shows_its_last_use(server, visitor):
    visitor.http.cookies.set("duebell_zone", "Europe/Berlin")
    form = visitor.open("/keys")
    assert "This has passed" in form.press("Create key", expiresAt="2026-01-01 00:00").errors["expiresAt"]
    key = form.press("Create key", expiresAt="2027-02-01 12:00", keyPrefix="user:").secret
    assert "No use is on record Expires Mon 1 Feb 12:00" in visitor.open("/keys").text

    server.advance("2027-01-01T05:30:00Z")
    me = Api(server.url, key).get("/v1/me")["key"]

    assert (me["expiresAt"], me["keyPrefix"]) == ("2027-02-01T11:00:00.000Z", "user:")
    assert "Last used in the hour from Fri 1 Jan 06:00 Expires" in visitor.open("/keys").text


def test_a_key_with_a_prefix_has_its_own_next_runs_among_few_or_many(server, endpoint, monkeypatch):
    server.put_many({f"other:{n}": {"cron": "@hourly", "endpoint": endpoint} for n in range(20)})
    server.put_many({f"mine:{hour}": {"cron": f"0 {hour} * * *", "endpoint": endpoint} for hour in (10, 9)})
    key = server.post("/v1/keys", {"scopes": ["schedules:read"], "keyPrefix": "mine:"})["secret"]
    narrow = Visitor.signed_in(Api(server.url, key))

    for few in (2, 1):
        monkeypatch.setattr("duebell.service.history.overview.FEW", few)
        assert listed(narrow.open("/")) == ["mine:9", "mine:10"]
