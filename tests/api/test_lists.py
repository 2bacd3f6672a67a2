import base64

import pytest

from duebell.store.listings import occurrences, schedules
from tests.api.samples import DAILY, URL
from tests.support.marks import only_sqlite


def test_each_schedule_filter_alone_and_together_across_pages(api, monkeypatch):
    api.put("user:10", **DAILY, labels={"team": "mail", "tier": "a=b:c"})
    api.put("user:2", everySeconds=60, url=URL, labels={"team": "mail"}, paused=True)
    other = api.put("user_3", delaySeconds=9, url=f"{URL}/2", labels={"team": "Mail"})["schedule"]["endpoint"]
    api.put("User:4", **DAILY, labels={"team": "old"})
    api.put("User:4", **DAILY, labels={"téam 😀": "%"})
    api.control("User:4", "cancel")
    api.post("/v1/schedules", DAILY)
    expected = {
        "": [None, "User:4", "user_3", "user:2", "user:10"],
        "status=paused": ["user:2"],
        "status=Paused,%20cancelled&status=paused": ["User:4", "user:2"],
        "kind=at&kind=every": ["user_3", "user:2"],
        "kind=cron&status=active&keyPrefix=": [None, "user:10"],
        f"endpoint={other}": ["user_3"],
        f"endpoint={other}&label=team=mail": [],
        "label=team=mail": ["user:2", "user:10"],
        "label=team:mail&label=tier=a=b:c": ["user:10"],
        "label=team=mail&status=paused": ["user:2"],
        "label=team=old": [],
        "label=téam 😀=%25": ["User:4"],
        "keyPrefix=user": ["user:10", "user:2", "user_3"],
        "keyPrefix=user_": ["user_3"],
        "keyPrefix=user:&kind=every&label=team=mail": ["user:2"],
        "keyPrefix=user&status=active": ["user:10", "user_3"],
        "label=team=mail&kind=cron,every": ["user:2", "user:10"],
        "keyPrefix=%25": [],
    }
    # A name filter is applied in one way to few candidates, and in another to many, where it may stop early.
    for few, scanned in ((schedules.FEW, 1000), (0, 1000), (0, 1)):
        monkeypatch.setattr(schedules, "FEW", few)
        monkeypatch.setattr(schedules, "MOST_SCANNED", scanned)
        for query, keys in expected.items():
            assert [each["key"] for each in one_by_one(api, f"/v1/schedules?{query}")] == keys, query


@pytest.mark.parametrize("scanned", [1000, 1])
def test_each_occurrence_and_event_filter_across_pages(api, monkeypatch, scanned):
    monkeypatch.setattr(occurrences, "MOST_SCANNED", scanned)
    for key, hour in (("a", 1), ("b", 2), ("c", 2), ("d", 3)):
        last = api.put(key, at=f"2027-01-01T0{hour}:00:00Z", url=f"{URL}/{hour}")["schedule"]
    api.control("b", "pause")
    api.control("a", "cancel")
    keys = {each["id"]: each["key"] for each in api.items("/v1/schedules")} | {None: "-"}
    expected = {
        "occurrences?": "dcba",
        "occurrences?state=planned": "dc",
        "occurrences?schedule=b": "b",
        f"occurrences?schedule={last['id']}&endpoint={last['endpoint']}": "d",
        f"occurrences?schedule=b&endpoint={last['endpoint']}": "",
        f"occurrences?endpoint={last['endpoint']}": "d",
        "occurrences?schedule=missing": "",
        "occurrences?from=2027-01-01T02:00:00Z": "dcb",
        "occurrences?to=2027-01-01T03:00:00+01:00": "cba",
        "occurrences?to=2027-01-01 02:00Z&from=2027-01-01T07:30:00.000%2B0530&state=cancelled": "b",
        "events?": "abd-cb-a---",  # a dash is the making of an endpoint, the key or the project
        "events?type=schedule.paused": "b",
        "events?schedule=a": "aa",
    }
    for query, found in expected.items():
        assert "".join(keys[each["schedule"]] for each in one_by_one(api, f"/v1/{query}")) == found, query


def test_a_page_is_fifty_and_does_not_shift_when_the_list_changes(api):
    api.put_many({f"key{number}": DAILY for number in range(52)})
    first = api.get("/v1/schedules")
    api.call("DELETE", f"/v1/schedules/{first['items'][-1]['id']}")
    api.put("newer", **DAILY)

    rest = api.get("/v1/schedules", cursor=first["nextCursor"])

    assert (len(first["items"]), rest["nextCursor"]) == (50, None)
    assert [each["key"] for each in rest["items"]] == ["key1", "key0"]


@only_sqlite
def test_a_cursor_that_is_not_this_lists_is_refused(api):
    positions = (b"\0", b"\xff", b"9" * 5000, b"9" * 30 + b" occ_1", b"ep_1", b"sch_1\n")
    for path in ("/v1/schedules", "/v1/occurrences", "/v1/events"):
        for cursor in (
            "x",
            "😀",
            "' OR 1=1",
            *(base64.urlsafe_b64encode(each).decode() for each in positions),
        ):
            assert api.refusal("GET", path, params={"cursor": cursor})["errors"][0]["pointer"] == "/cursor"


def one_by_one(api, target: str) -> list:
    items, cursor = [], ""
    while cursor is not None:
        page = api.get(f"{target}&limit=1&cursor={cursor}")
        items, cursor = items + page["items"], page["nextCursor"]
    return items


def test_a_search_that_finds_nothing_for_long_ends_its_page_early_and_bulk_actions_go_on(api, monkeypatch):
    monkeypatch.setattr(schedules, "MOST_SCANNED", 4)
    monkeypatch.setattr(occurrences, "MOST_SCANNED", 4)
    rare, common = (api.add_endpoint(f"{URL}/{name}") for name in ("rare", "common"))
    api.put_many({f"a{n}": {"delaySeconds": 100 + n, "endpoint": common} for n in range(9)})
    api.put_many(
        {f"a9{n}": {"delaySeconds": n + 1, "endpoint": rare, "labels": {"x": "y"}} for n in range(5)}
    )

    for path, filters in (
        ("/v1/schedules", {"keyPrefix": "a", "label": "x=y"}),
        ("/v1/occurrences", {"endpoint": rare}),
    ):
        first = api.get(path, **filters)
        assert first["items"] == [] and first["nextCursor"]
        assert len(api.items(path, **filters)) == 5
    assert api.post("/v1/bulk/schedules", {"action": "pause", "keyPrefix": "a", "label": "x=y"})["count"] == 5
