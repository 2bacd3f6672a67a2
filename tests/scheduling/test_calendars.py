"""Business calendars through the API. The clock starts on Friday 1 January 2027."""

import pytest

from duebell.service.calendars import calendars
from duebell.worker import replanning
from tests.scheduling.january import at
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually

ENGLAND = {"country": "GB", "subdivision": "ENG"}


def daily(on_closed="skip", cron="0 9 * * *", offset=0, **more):
    rule = {"name": "bank", "onClosed": on_closed, "offset": offset}
    return {"cron": cron, "cronVersion": 2, "calendar": rule, **more}


MONTH_END = daily("previous", "0 17 L * *")


@pytest.fixture
def bank(server):
    """Puts the calendar, with these days of January closed."""

    def put(*closed, query="", **fields):
        body = {"closed": [f"2027-01-{day:02}" for day in closed], **fields}
        return server.call("PUT", f"/v1/calendars/bank{query}", body)

    put()
    return put


def moves(server, key):
    events = server.items("/v1/events", type="schedule.replanned", schedule=key)
    return sorted((each["data"]["oldPlannedFor"], each["data"]["newPlannedFor"]) for each in events)


def test_a_calendar_is_put_read_listed_and_deleted(server, put):
    body = {"weekend": [" friday", "Sat"], "closed": ["2027/1/5", "2027-01-05"], "open": ["2027-01-02"]}
    made = server.call("PUT", "/v1/calendars/bank", body)
    assert (made["result"], made["calendar"]["weekend"]) == ("created", ["FRI", "SAT"])
    assert made["calendar"]["closed"] == ["2027-01-05"]
    assert server.call("PUT", "/v1/calendars/bank", body)["result"] == "unchanged"
    assert server.get("/v1/calendars/bank")["calendar"] == made["calendar"]
    assert server.call("PUT", "/v1/calendars/Zoo", {})["calendar"]["weekend"] == ["SAT", "SUN"]
    assert [each["name"] for each in server.items("/v1/calendars", limit=1)] == ["Zoo", "bank"]

    server.post("/v1/projects", {"name": "other"})
    other = server.with_key(project="other")
    assert other.items("/v1/calendars") == []
    assert other.refusal("POST", "/v1/preview", daily())["code"] == "invalid_request"
    assert server.with_key("schedules:read").refusal("PUT", "/v1/calendars/bank", {})["code"] == "forbidden"

    assert put("a", **daily())["schedule"]["nextRunAt"] == at("09:00", 2)
    assert server.refusal("DELETE", "/v1/calendars/bank")["code"] == "state_conflict"
    server.control("a", "cancel")
    server.call("DELETE", "/v1/calendars/bank")
    assert server.refusal("GET", "/v1/calendars/bank")["code"] == "not_found"
    assert server.control("a", "resume")["schedule"]["status"] == "disabled_invalid"
    server.call("PUT", "/v1/calendars/bank", {})
    assert server.schedule("a")["nextRunAt"] == at("09:00")


@only_sqlite
def test_what_cannot_be_kept_is_refused_by_name(server, receiver, bank):
    for fields, words in (
        ({"cron": "0 9 L * *"}, "cronVersion"),
        ({"cron": "0 9 * * 2#2", "cronVersion": 2}, "TUE"),
        ({"cron": "@daily", "cycle": {"weeks": 2}}, "startsAt"),
        ({"cron": "@daily", "cycle": {"weeks": 1}, "startsAt": at("00:00")}, "weeks"),
        ({"cron": "@daily", "cycle": {"weeks": 2, "days": 2}, "startsAt": at("00:00")}, "just one"),
        (daily("next", "0 9,17 * * *"), "one time of day"),
        (daily("skip", "0 9,17 * * *", 1), "one time of day"),
        (daily(offset=31), "offset"),
        ({"cron": "@daily", "calendar": {"name": "none"}}, "no calendar named none"),
        ({"everySeconds": 60, "calendar": {"name": "bank"}}, "Only cron"),
        ({"cron": "@hourly", "oncePerDay": True}, "one time of day"),
    ):
        assert words in str(server.refusal("PUT", "/v1/schedules/a", fields | {"url": receiver.url()}))
    for fields in ({"closed": ["01/02/2027"]}, {"weekend": ["Caturday"]}, {"holidays": {"country": "XX"}}):
        assert server.refusal("PUT", "/v1/calendars/bank", fields)["code"] == "invalid_request"


@only_sqlite
def test_the_business_timings_run_on_their_dates(server, put, times, bank):
    bank(holidays=ENGLAND)
    fortnightly = {"cron": "0 9 * * FRI", "timeZone": "Europe/London", "cycle": {"weeks": 2}}
    wanted = {
        "weekdays": (daily(endsAt=at("09:00", 5)), ["01-04T09", "01-05T09"]),
        "together": (daily("next", endsAt=at("09:00", 4)), ["01-04T09"]),
        "month-end": (MONTH_END, ["01-29T17", "02-26T17", "03-31T17"]),
        "bounded": (MONTH_END | {"endsAt": at("00:00", 30)}, ["01-29T17"]),
        "third": (daily("next", "0 9 1 * *", 2), ["01-06T09", "02-03T09", "03-03T09"]),
        "tuesday": ({"cron": "0 9 * * TUE#2", "cronVersion": 2}, ["01-12T09", "02-09T09", "03-09T09"]),
        "fortnight": (fortnightly | {"startsAt": "2027-03-13T00:00:00.000Z"}, ["03-19T09", "04-02T08"]),
    }
    shown = {key: put(key, **fields)["schedule"]["definition"] for key, (fields, _) in wanted.items()}
    assert shown["third"]["calendar"] == {"name": "bank", "onClosed": "next", "offset": 2}
    assert (shown["third"]["cronVersion"], shown["fortnight"]["cycle"]) == (2, {"weeks": 2})

    server.advance("2027-04-03T00:00:00Z")

    assert {key: [time[5:13] for time in times(key)] for key in wanted} == {
        key: dates for key, (_, dates) in wanted.items()
    }


@only_sqlite
def test_a_preview_names_the_holiday_and_shows_what_is_dropped(server, bank):
    bank(holidays=ENGLAND)
    moved = server.post("/v1/preview", daily("next", "0 9 1 * *"))
    first = moved["times"][0]
    assert (first["at"], first["movedFrom"], first["holiday"]) == (
        at("09:00", 4),
        "2027-01-01",
        "New Year's Day",
    )
    assert "bank" in moved["description"]
    dropped = server.post("/v1/preview", daily(count=1))["dropped"]
    assert [each["at"] for each in dropped] == [at("09:00", day) for day in (1, 2, 3)]


@only_sqlite
def test_holidays_are_known_for_ten_more_years_and_until_they_are_put_again(server, put, bank):
    holidays = bank(holidays=ENGLAND)["calendar"]["holidays"]
    assert holidays["knownThrough"] == "2037-12-31" and holidays["version"]
    late = daily(startsAt="2038-01-01T00:00:00Z")
    answer = put("a", **late)
    assert answer["schedule"]["nextRunAt"] == "2038-01-01T09:00:00.000Z"
    assert [each["code"] for each in answer["warnings"]] == ["calendar_outrun"]
    put("b", **late | {"startsAt": "2038-02-01T00:00:00Z"})
    put("a", **late, data=1)
    assert len(server.items("/v1/events", type="schedule.calendar_outrun", schedule="a")) == 1
    put("c", **late)
    assert put("c", cron="@daily")["warnings"] == []

    server.advance("2028-01-01T00:00:00Z", outage=True)
    assert bank(holidays=ENGLAND)["calendar"]["holidays"]["knownThrough"] == "2038-12-31"

    assert server.schedule("a")["nextRunAt"] == "2038-01-04T09:00:00.000Z"
    assert put("b", **late | {"startsAt": "2038-02-01T00:00:00Z"})["warnings"] == []


def test_a_change_replans_and_a_dry_run_foretells_it(server, put, receiver, bank):
    keys = [f"pay:{number}" for number in range(130)]  # more than a slice
    server.put_many(dict.fromkeys(keys, MONTH_END | {"url": receiver.url()}))
    put("stays", **daily())
    put("paused", **MONTH_END, paused=True)

    foretold = bank(29, query="?dryRun=true")

    assert (foretold["moveCount"], {each["key"] for each in foretold["moves"]}) == (130, set(keys))
    move = (at("17:00", 29), at("17:00", 28))
    assert {(each["oldPlannedFor"], each["newPlannedFor"]) for each in foretold["moves"]} == {move}
    assert server.get("/v1/calendars/bank")["calendar"]["closed"] == [] == moves(server, "pay:7")

    assert bank(29)["result"] == "replaced"

    assert {each["nextRunAt"] for each in server.items("/v1/schedules", keyPrefix="pay:")} == {move[1]}
    assert (moves(server, "pay:7"), moves(server, "stays")) == ([move], [])
    assert server.control("paused", "resume")["schedule"]["nextRunAt"] == move[1]


@only_sqlite
def test_a_match_that_has_run_never_runs_again(server, put, times, bank):
    keys = ("kept", "retimed", "forwards", "bare")
    for key in keys:
        put(key, **MONTH_END)
    server.advance(at("17:30", 29))

    put("retimed", **MONTH_END | {"cron": "0 18 L * *"})
    put("forwards", **daily("next", "0 17 L * *"))
    put("bare", cron="0 17 L * *", cronVersion=2)
    bank(open=["2027-01-31"])
    server.advance("2027-02-10T00:00:00Z")

    assert {key: times(key) for key in keys} == {key: [at("17:00", 29)] for key in keys}


@only_sqlite
def test_a_match_that_moves_into_the_past_is_due_now(server, put, times, bank):
    put("runs", **MONTH_END)
    put("too-late", **MONTH_END, lateness={"maxStalenessSeconds": 60})
    server.advance(at("20:00", 28))

    bank(29)
    server.advance(at("20:00", 29))

    assert (times("runs"), times("too-late")) == ([at("17:00", 28)], [])
    assert server.states("too-late") == ["skipped_stale:late", "planned"]


@only_sqlite
def test_a_waiting_run_follows_the_calendar(server, put, times, bank, endpoint_control):
    put("parted", **daily("previous"))  # Friday's run stands for the weekend too
    put("closed", **daily("next", "0 9 * * MON"))
    endpoint_control("pause", "parted", "closed")
    server.advance(at("10:00"))
    bank(open=["2027-01-02"])
    endpoint_control("resume", "parted")
    server.advance(at("10:00", 4))
    assert times("parted") == [at("09:00", day) for day in (1, 2, 4)]

    bank(4)
    endpoint_control("resume", "closed")
    server.advance(at("10:00", 5))
    assert times("closed") == [at("09:00", 5)]


def test_nothing_runs_on_a_stale_plan_and_a_worker_finishes_the_replanning(
    server, put, times, bank, monkeypatch
):
    put("today", **daily())
    put("later", **MONTH_END)
    with monkeypatch.context() as held:
        for module in (calendars, replanning):
            held.setattr(module, "replan_slice", lambda id, transaction: False)
        bank(1, 29)
        assert server.schedule("today")["nextRunAt"] == at("09:00")
        server.advance(at("10:00", 4))
        assert times("today") == [at("09:00", 4)]
        assert server.schedule("later")["nextRunAt"] == at("17:00", 29)
    eventually(lambda: server.schedule("later")["nextRunAt"] == at("17:00", 28))


@only_sqlite
def test_a_calendar_that_leaves_no_run_warns_and_stops_its_schedules_until_it_changes(server, put, bank):
    never = {"weekend": ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"]}
    put("a", **daily())
    assert [each["code"] for each in put("b", **daily(cron="0 9 * * SAT"))["warnings"]] == ["nothing_planned"]
    for query in ("?dryRun=true", ""):
        assert [each["code"] for each in bank(query=query, **never)["warnings"]] == ["no_run_left"]
    assert server.schedule("a")["status"] == "disabled_invalid"
    bank()
    assert server.schedule("a")["nextRunAt"] == at("09:00")


@only_sqlite
def test_the_last_open_date_does_not_use_up_every_later_match(server, put, times, bank):
    bank(weekend=["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"], open=["2027-01-04"])
    put("a", **daily("previous"))
    server.advance(at("10:00", 4))
    bank()
    assert put("a", **daily("previous"), data=1)["schedule"]["nextRunAt"] == at("09:00", 5)
    assert times("a") == [at("09:00", 4)]


@only_sqlite
def test_a_skip_follows_its_match(server, put, times, bank):
    put("pay", **MONTH_END)
    put("daily", **daily("next"))
    server.control("pay", "skip")
    server.post("/v1/schedules/daily/skip", {"plannedFor": at("09:00", 5)})

    bank(5, 29)
    assert server.schedule("pay")["skips"] == [at("17:00", 28)]
    bank(29)
    assert server.schedule("daily")["skips"] == [at("09:00", 5)]

    server.control("daily", "cancel")
    server.advance(at("18:00", 28))
    bank()
    server.advance(at("18:00", 31))
    assert (times("pay"), server.states("pay")) == ([], ["cancelled:skipped", "planned"])
