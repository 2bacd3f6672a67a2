import pytest

from tests.dashboard.visitor import Visitor
from tests.support.marks import only_sqlite

PATH = "/v1/endpoints/api"


@pytest.fixture
def editor(server, receiver):
    """The edit form of an endpoint that has one of everything."""
    fields = {"headers": {"X-A": "1", "X-B": "1"}, "secretHeaders": {"X-Key": "old", "X-Old": "old"}}
    id = server.add_endpoint(receiver.url("/${T}"), name="api", secretValues={"T": "old"}, **fields)
    return Visitor.signed_in(server).open(f"/endpoints/{id}/edit")


def sent(server, receiver) -> dict[str, str]:
    server.put("job", delaySeconds=60, endpoint="api")
    server.advance("2027-01-01T00:01:00Z")
    [call] = receiver.calls
    return {name: value for name, value in call.headers.items() if name[:2] == "x-"} | {"path": call.path}


def test_saving_changes_only_what_the_person_touched(server, receiver, editor):
    theirs = {"headers": {"X-C": "theirs"}, "secretHeaders": {"X-Theirs": "theirs"}, "maxPerSecond": 7}
    server.call("PATCH", PATH, theirs | {"secretValues": {"T": "theirs"}, "merge": True})

    mine = {"headers": "X-A: mine", "secretHeaders": "x-key: mine", "remove:secretHeaders:X-Old": "on"}
    page = editor.press("Save changes", mine, description="mine")

    assert "7 a second" in page.text
    assert sent(server, receiver) == {
        "x-a": "mine",
        "x-c": "theirs",
        "x-key": "mine",
        "x-theirs": "theirs",
        "path": "/theirs",
    }


@only_sqlite
def test_a_real_conflict_is_shown_and_saving_again_reverts_nothing_else(server, receiver, editor):
    theirs = {"maxPerSecond": 7, "maxConcurrency": 3, "name": "api", "description": "same", "merge": True}
    theirs |= {"headers": {"X-A": "theirs", "X-C": "theirs"}, "secretHeaders": {"X-New": "hush"}}
    stored = server.call("PATCH", PATH, theirs)["endpoint"]
    mine = {"maxPerSecond": "9", "description": "same", "headers": "X-A: mine\nX-B: 1"}

    page = editor.press("Save changes", mine, secretHeaders="X-New: quiet")

    assert page.status == 409
    assert "yours: Most calls a second 7 Headers: X-A theirs Secret headers: X-New (secret) URL" in page.text
    assert "hush" not in page.html
    assert "quiet" not in page.html
    assert server.get(PATH)["endpoint"] == stored
    page.press("Save changes", secretHeaders="X-New: quiet")
    saved = server.get(PATH)["endpoint"]
    assert (saved["maxPerSecond"], saved["maxConcurrency"]) == (9, 3)
    assert saved["headers"] == {"X-A": "mine", "X-B": "1", "X-C": "theirs"}
    assert sent(server, receiver)["x-new"] == "quiet"


@only_sqlite
def test_a_patch_replaces_a_map_unless_it_asks_to_merge(server, editor):
    merged = server.call("PATCH", PATH, {"headers": {"x-a": None, "X-C": "3"}, "merge": True})["endpoint"]
    replaced = server.call("PATCH", PATH, {"headers": {"X-D": "4"}})["endpoint"]

    assert (merged["headers"], replaced["headers"]) == ({"X-B": "1", "X-C": "3"}, {"X-D": "4"})
    assert "merge" in server.refusal("PATCH", PATH, {"secretHeaders": {"X-Key": None}})["detail"]
    many = {"headers": {f"X-{number}": "1" for number in range(32)}, "merge": True}
    assert "at most 32" in server.refusal("PATCH", PATH, many)["detail"]


@only_sqlite
def test_probe_now_does_not_undo_a_pause(server, receiver):
    receiver.answer = 500
    id = server.add_endpoint(receiver.url(), name="api")
    server.put_many({f"job:{n}": {"delaySeconds": 0, "endpoint": id} for n in range(50)})
    server.advance("2027-01-01T00:00:01Z")
    page = Visitor.signed_in(server).open(f"/endpoints/{id}")
    page.press("Probe now")
    assert (
        server.get(f"/v1/endpoints/{id}")["endpoint"]["circuit"]["nextProbeAt"] == "2027-01-01T00:00:01.000Z"
    )

    server.post(f"/v1/endpoints/{id}/pause")
    page = page.press("Probe now")

    assert server.get(f"/v1/endpoints/{id}")["endpoint"]["status"] == "paused"
    assert "is paused" in page.text
