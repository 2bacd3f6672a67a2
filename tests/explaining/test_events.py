"""Every change says who made it, and what it changed."""

import json

from duebell.rules.events import Hidden, changes_between
from tests.explaining.asking import HOURLY, at, owed, replay
from tests.support.api import ALL_SCOPES, Api
from tests.support.marks import only_sqlite


def changes(event) -> dict:
    return {each["pointer"]: (each["before"], each["after"]) for each in event["data"]["changes"]}


def events(api, **filters) -> list[dict]:
    """Oldest first."""
    return api.items("/v1/events", **filters)[::-1]


def test_a_schedules_events_have_their_actor_and_changes(server, receiver, endpoint):
    made = server.post("/v1/keys", {"scopes": ALL_SCOPES, "description": "deploys"})
    api, receiver.answer = Api(server.url, made["secret"]), 500
    id = api.put("job", **HOURLY, endpoint=endpoint, labels={"a/b": "1"}, data={"n": 1})["schedule"]["id"]
    for _ in range(2):  # the second changes nothing
        api.put("job", **HOURLY, endpoint=endpoint, description="Mail", data={"n": 2})
    server.advance(at("01:00"))
    replay(api, owed(api)[0])
    for action in ("trigger", "skip", "unskip", "pause", "pause", "resume", "cancel"):
        api.control("job", action)

    found = events(server, schedule="job")
    assert [each["type"].partition(".")[2] for each in found] == [
        *("created", "replaced", "replayed", "triggered", "skipped", "unskipped"),
        *("paused", "resumed", "cancelled"),
    ]
    actor = {"type": "key", "id": made["key"]["id"], "name": "deploys"}
    assert [each["actor"] for each in found] == [actor] * 9
    assert changes(found[0])["/retry/maxAttempts"] == (None, 1)
    assert changes(found[1]) == {
        "/labels/a~1b": ("1", None),
        "/description": (None, "Mail"),
        "/data": ({"n": 1}, {"n": 2}),
    }
    assert changes(found[6]) == {"/status": ("active", "paused")}

    api.call("DELETE", "/v1/schedules/job")
    [deleted] = events(server, schedule=id)
    assert (deleted["type"], deleted["actor"], deleted["data"]["key"]) == ("schedule.deleted", actor, "job")


@only_sqlite
def test_everything_else_has_events_too_and_secrets_show_only_that_they_changed(server, receiver):
    made = server.post("/v1/endpoints", {"url": receiver.url("/hush"), "secretHeaders": {"X-Key": "hush"}})
    path = f"/v1/endpoints/{made['endpoint']['id']}"
    server.call("PATCH", path, {"secretHeaders": {"X-Key": "hush again"}, "maxPerSecond": 5})
    *_, rotated = (server.post(f"{path}/{action}") for action in ("pause", "resume", "rotate-secret"))
    other = server.add_endpoint(receiver.url())
    for noun, bodies in (
        ("calendars", [{}, {"closed": ["2027-01-04"]}]),
        ("alerts", [{"endpoint": made["endpoint"]["id"]}, {"endpoint": other}]),
    ):
        for body in bodies:
            server.call("PUT", f"/v1/{noun}/one", body)
        server.call("DELETE", f"/v1/{noun}/one")
    server.call("DELETE", path)
    key = server.post("/v1/keys", {"scopes": ALL_SCOPES})
    server.call("DELETE", f"/v1/keys/{key['key']['id']}")
    server.post("/v1/projects", {"name": "team"})
    server.call("PATCH", "/v1/projects/team", {"suspended": True})
    found = server.call("GET", "/v1/events", headers={"Duebell-Project": "team"})["items"]
    server.call("DELETE", "/v1/projects/team")
    found += events(server)

    by_type = {each["type"]: each for each in found}
    nouns, verbs = ("endpoint", "calendar", "alert", "project"), ("created", "updated", "deleted")
    others = {"endpoint.paused", "endpoint.resumed", "endpoint.secret_rotated", "key.created", "key.revoked"}
    assert by_type.keys() == {f"{noun}.{verb}" for noun in nouns for verb in verbs} | others
    assert all(each["actor"]["name"] == "admin" and changes(each) for each in found)
    assert changes(by_type["endpoint.updated"]) == {
        "/secretHeaders/X-Key": ("[secret]", "[secret]"),
        "/maxPerSecond": (None, 5),
    }
    for secret in ("hush", made["secret"], rotated["secret"], key["secret"]):
        assert secret not in json.dumps(found)


def test_an_object_that_becomes_a_plain_value_is_one_change():
    found = changes_between({"a": {"b": 1}, "s": Hidden(1), "t": Hidden(1)}, {"a": "c", "t": Hidden(1)})

    assert [(each.pointer, each.before, each.after) for each in found] == [
        ("/a", {"b": 1}, "c"),
        ("/s", "[secret]", None),
    ]
