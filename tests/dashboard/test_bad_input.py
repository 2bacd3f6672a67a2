"""Nothing typed into a form or an address, and no damaged row, breaks a page. `Visitor` fails on any 5xx."""

import pytest

from tests.dashboard.things import Things, everything
from tests.support.marks import only_sqlite
from tests.tzdata.stored import DAMAGE, damage

NONSENSE = ["\0", "9" * 5000, "-٣²\u202e😀", "[" * 2000, "9999-12-31T23:59:59-23:59"]
PARAMETERS = {
    "/schedules": ["keyPrefix", "status", "label", "endpoint", "cursor"],
    "/schedules/report": ["cursor", "done", "n", "at"],
    "/schedules/report/backfill": ["from", "to"],
    "/calendars/works": ["year"],
    "/events": ["schedule", "about", "cursor"],
    "/failures": ["show", "schedule", "endpoint", "within", "label", "status", "cursor"],
    "/replay-all": ["show", "schedule", "endpoint", "within"],
    "/endpoints": ["find", "cursor"],
    "/keys": ["project", "endpoint", "cursor"],
    "/projects": ["cursor"],
    "/new-schedule": ["endpoint"],
    "/sign-in": ["link", "next"],
}


@pytest.fixture
def things(server, receiver) -> Things:
    return Things.build(server, receiver)


def values_for(database) -> list[str]:
    """Only PostgreSQL refuses NUL, so that is what it is tried with."""
    return NONSENSE if database.startswith("sqlite") else ["\0"]


def test_nonsense_in_any_field_is_answered(visitor, things, database):
    kinds = ("everySeconds", "at", "delaySeconds")
    forms = [
        ("/new-schedule", "Create schedule", {"endpoint": things.endpoint}),
        ("/new-endpoint", "Create endpoint", {"url": "http://127.0.0.1/"}),
        ("/keys", "Create key", {}),
        ("/projects", "Create project", {}),
        ("/projects/spare", "Save changes", {}),
        ("/schedules/report/run", "Run now", {}),
        ("/schedules/report/pause", "Pause", {}),
        ("/new-calendar", "Create calendar", {"name": "odd"}),
        ("/alerts/pager/edit", "Save changes", {"format": "email"}),
    ]
    for path, button, usual in forms:
        page = visitor.open(path)
        for name in page.form(button).values.keys() - {"token", "rendering"}:
            needed = {"kind": name} if name in kinds else {"endpoint": ""} if name == "url" else {}
            for value in values_for(database):
                values = page.form(button).values | usual | needed | {name: value}
                assert visitor.http.post(path, data=values, follow_redirects=False).status_code in (
                    200,
                    303,
                    400,
                )


@only_sqlite
def test_nonsense_in_every_field_at_once_changes_nothing(server, visitor, things):
    before, token = everything(server), visitor.token()
    forms = [
        visitor.open(path).form("Save changes")
        for path in ("/schedules/report/edit", "/endpoints/mailer/edit")
    ]
    forms += [visitor.open(path).form("Pause") for path in (things.details[0], things.details[2])]
    forms.append(visitor.open("/replay-all").form("Replay 1 run"))
    for value in ("", *NONSENSE[:2]):
        for form in forms:
            for kept in (("token",), ("token", "snapshot", "kind")):
                values = {name: text if name in kept else value for name, text in form.values.items()}
                assert visitor.post(form.action, values).status in (400, 409)
        for name in ("id", "kind", "cron", "timeZone", "startsAt", "maxOccurrences"):
            visitor.post("/preview", {"token": token, "kind": "cron", "cron": "@daily", name: value})
        assert visitor.open("/sign-in").press("Sign in", key=value, held=value).status == 403
    assert everything(server) == before


def test_nonsense_in_any_address_is_answered(visitor, things, database):
    for path, names in PARAMETERS.items():
        for name in names:
            for value in values_for(database):
                response = visitor.http.get(path, params={"done": "replay-all", name: value})
                assert response.status_code in (200, 400, 403, 404), (path, name, value)
    token = visitor.token()
    for ref in ("%00%ff", "x" * 3000):
        for path in (
            "schedules/{}",
            "schedules/{}/edit",
            "occurrences/{}",
            "endpoints/{}/secret",
            "static/{}",
        ):
            assert visitor.open(path.format(ref)).status == 404
        for path in (
            "schedules/{}",
            "occurrences/{}",
            "endpoints/{}",
            "keys/{}/revoke",
            "projects/{}/delete",
        ):
            assert visitor.post(path.format(ref), {"token": token, "action": "pause"}).status in (400, 404)


@only_sqlite
def test_unreadable_forms_and_cookies_are_answered(visitor):
    for zone in ("Mars/Olympus", "../../UTC", "", "Etc/GMT+5"):
        visitor.http.cookies.set("duebell_zone", zone)
        assert "times are in UTC" in visitor.open("/").text
    for body, status in ((b"\xff", 400), (b"a=%ff", 400), (b"a=1&" * 101, 400), (b"a" * (2**20 + 1), 413)):
        assert visitor.post("/projects", None, content=body).status == status


@only_sqlite
def test_a_damaged_schedule_can_be_seen_and_repaired(server, visitor, endpoint, database):
    for key, assignment in DAMAGE.items():
        server.put(key, cron="@hourly", timeZone="Europe/London", endpoint=endpoint)
        damage(database, key, assignment)
    for path in ("/", "/schedules", *(f"/schedules/{key}{page}" for key in DAMAGE for page in ("", "/edit"))):
        assert visitor.open(path).status == 200
    server.advance("2027-01-01T01:30:00Z")

    assert "can no longer be computed" in visitor.open("/").text
    for key in DAMAGE:
        page = visitor.open(f"/schedules/{key}")
        assert "The schedule was disabled." in page.text
        page.follow("Edit").press("Save changes", kind="cron", cron="@daily", timeZone="UTC")
        assert server.schedule(key)["status"] == "active"


@only_sqlite
def test_markup_in_a_refused_form_or_an_address_comes_back_as_text(visitor, things):
    markup = "\"'></textarea><img id=injected>"
    pages = [visitor.open(path, **{name: markup}) for path, names in PARAMETERS.items() for name in names]
    for path in ("/new-schedule", "/new-endpoint", "/keys", "/projects", *things.editors[:2]):
        form = visitor.open(path).forms[-1]
        typed = dict.fromkeys(form.values.keys() - {"token", "kind"}, markup)
        pages.append(visitor.post(form.action, form.values | typed))
        assert markup in pages[-1].forms[-1].values.values()

    assert [page.url for page in pages if ("img", {"id": "injected"}) in page.tags] == []


@only_sqlite
def test_a_mistyped_address_is_a_page_for_a_browser_and_a_problem_for_a_program(server, visitor):
    visitor.http.headers["Accept"] = "text/html,application/xhtml+xml,*/*;q=0.8"

    for path in ("/scheduels", "/schedules/", "/endpoints/a/b/c", "/static/none.css", "/sign-out"):
        page = visitor.open(path)
        assert (page.status, "No page has this address" in page.text) == (404, True)
        assert page.follow("Overview").url.path == "/"
    assert visitor.http.get("/v1/scheduels").json()["code"] == "not_found"
    assert server.refusal("GET", "/scheduels")["code"] == "not_found"
