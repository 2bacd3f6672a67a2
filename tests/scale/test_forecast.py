from collections import Counter

import pytest

from duebell.service.endpoints import forecast
from tests.support.marks import only_sqlite

SPRING = "2027-03-26T10:00:17.250Z"  # London's clocks jump on the 28th
AUTUMN = "2027-10-29T10:00:17.250Z"  # and go back on the 31st


def by_time(buckets):
    return {bucket["at"][:16]: bucket["calls"] for bucket in buckets}


def timings(day):
    london = {"timeZone": "Europe/London"}
    yield from [{"cron": "30 1 * * *", **london}] * 3
    yield {"cron": "*/20 0-2 * * SUN", **london}
    yield {"cron": "0 8 * * *", "timeZone": "Asia/Kathmandu", "maxOccurrences": 2}
    yield {"cron": "0 */6 * * *", "startsAt": f"{day(1)}T06:00:00Z", "endsAt": f"{day(1)}T18:00:00Z"}
    yield from [{"cron": "0 1 * * *", **london, "spreadSeconds": 7200}] * 4
    yield from [{"cron": "0 * * * *", "spreadSeconds": 86_400, "maxOccurrences": 3}] * 2
    yield {"everySeconds": 50_021}
    yield {"everySeconds": 43_200, "spreadSeconds": 600}
    yield {"everySeconds": 90, "maxOccurrences": 5}
    yield {"everySeconds": 3600, "startsAt": f"{day(1)}T00:00:30Z", "endsAt": f"{day(1)}T02:00:29Z"}
    yield {"at": f"{day(2)}T01:30", **london}
    yield {"delaySeconds": 4000, "spreadSeconds": 3000}
    yield {"delaySeconds": 400_000}
    yield {"cron": "* * * * *", "paused": True}


@pytest.mark.parametrize(
    ("database", "start", "days"),
    [("sqlite", SPRING, "2027-03-2{}"), ("postgresql", AUTUMN, "2027-10-{}")],
    indirect=["database"],
)
def test_the_forecast_is_what_the_test_clock_then_delivers(start_server, receiver, start, days):
    server = start_server(clock=start)
    endpoint = server.add_endpoint(receiver.url())
    first = 6 if start == SPRING else 29
    definitions = timings(lambda offset: days.format(first + offset))
    server.put_many({f"s{n}": each | {"endpoint": endpoint} for n, each in enumerate(definitions)})
    server.advance(start.replace("10:00", "10:02"))  # so that a count has begun
    receiver.calls.clear()

    minutes = server.get("/v1/forecast", hours=33, bucketSeconds=60)
    answer = server.get("/v1/forecast", hours=72, bucketSeconds=600)
    server.advance(answer["to"].replace(":00.000", ":59.999"))

    delivered = [call.json["timestamp"][:16] for call in receiver.calls]
    assert by_time(minutes["buckets"]) == Counter(each for each in delivered if each <= minutes["to"])
    assert by_time(answer["buckets"]) == Counter(each[:15] + "0" for each in delivered)
    assert answer["calls"] == answer["endpoints"][0]["calls"] == len(delivered) > 50


def test_the_backlog_and_waiting_retries_are_calls_to_come(server, receiver):
    receiver.answer = 500
    endpoint = server.add_endpoint(receiver.url(), maxPerSecond=2)
    server.put("retry", delaySeconds=0, endpoint=endpoint, retry={"initialDelaySeconds": 7200})
    server.advance("2027-01-01T00:00:01Z")
    server.post(f"/v1/endpoints/{endpoint}/pause")
    server.put_many({f"held{n}": {"cron": "10 0 * * *", "endpoint": endpoint} for n in range(9)})
    server.control("retry", "trigger")
    server.advance("2027-01-01T01:00:00Z")

    [answer] = server.get("/v1/forecast", bucketSeconds=3600)["endpoints"]

    assert by_time(answer["buckets"]) == {
        "2027-01-01T01:00": 10,
        "2027-01-01T02:00": 1,
        "2027-01-02T00:00": 9,
    }
    assert (answer["backlog"], answer["tooLate"]) == (10, 0)
    assert answer["peak"] == {"at": "2027-01-01T01:00:00.000Z", "calls": 10, "drainSeconds": 5}
    assert [each["code"] for each in answer["warnings"]] == ["endpoint_paused"]


@only_sqlite
def test_it_warns_of_runs_that_a_rate_limit_would_make_too_late(server):
    cases = {
        "patient": ({"cron": "0 8 * * *"}, 0, 100),
        "impatient": ({"cron": "0 8 * * *", "lateness": {"maxStalenessSeconds": 30}}, 70, 30),
        "overtaken": ({"cron": "0,1 8 * * *"}, 40, 100),
        "one-shots": ({"delaySeconds": 600, "lateness": {"maxStalenessSeconds": 90}}, 10, 90),
        "spread": (
            {"cron": "0 8 * * *", "lateness": {"maxStalenessSeconds": 30}, "spreadSeconds": 7200},
            0,
            None,
        ),
    }
    for name, (timing, _, _) in cases.items():
        endpoint = server.add_endpoint("https://example.com/", name=name, maxPerSecond=1)
        server.put_many({f"{name}:{n}": timing | {"endpoint": endpoint} for n in range(100)})

    answer = server.get("/v1/forecast")

    for each in answer["endpoints"]:
        _, too_late, wait = cases.pop(each["name"])
        assert each["tooLate"] == too_late
        assert wait in (None, each["longestWaitSeconds"])
        assert [warning["code"] for warning in each["warnings"]] == ["too_late"] * bool(too_late)
    assert not cases
    few = server.get("/v1/forecast", limit=3)
    assert {each["name"] for each in few["endpoints"]} == {"impatient", "overtaken", "one-shots"}
    assert (few["endpointCount"], few["calls"], few["buckets"]) == (5, 600, answer["buckets"])


def test_it_covers_more_timings_than_one_chunk_and_only_the_callers_project(server):
    endpoints = [server.add_endpoint(f"https://example.com/{n}") for n in range(3)]
    server.put_many(
        {f"r{n}": {"delaySeconds": 60 + n * 60, "endpoint": endpoints[n % 3]} for n in range(1200)}
    )
    server.post("/v1/projects", {"name": "other"})
    stranger = server.with_key(project="other")

    assert [each["calls"] for each in server.get("/v1/forecast")["endpoints"]] == [400] * 3
    assert server.get("/v1/forecast", endpoint=endpoints[0], hours=1)["calls"] == 20
    empty = stranger.get("/v1/forecast")
    assert (empty["calls"], empty["peak"], empty["endpoints"]) == (0, None, [])
    assert stranger.refusal("GET", f"/v1/forecast?endpoint={endpoints[0]}")["code"] == "not_found"
    assert "168" in server.refusal("GET", "/v1/forecast?hours=169")["detail"]
    assert "Give 300 or more" in server.refusal("GET", "/v1/forecast?hours=168&bucketSeconds=60")["detail"]


@only_sqlite
def test_a_spread_longer_than_some_gaps_is_estimated_without_losing_a_call(server):
    uneven = {"cron": "0,5 9 * * *", "spreadSeconds": 3600, "url": "https://example.com/"}
    server.put_many({f"s{n}": uneven for n in range(200)})

    minutes = by_time(server.get("/v1/forecast", bucketSeconds=60)["buckets"])

    assert sum(calls for at, calls in minutes.items() if at < "2027-01-01T09:05") == 200
    assert (
        sum(calls for at, calls in minutes.items() if "2027-01-01T09:05" <= at <= "2027-01-01T10:05") == 200
    )
    assert max(calls for at, calls in minutes.items() if at >= "2027-01-01T09:05") < 10


@only_sqlite
def test_a_forecast_that_would_take_too_much_memory_is_refused_with_the_way_out(server, monkeypatch):
    monkeypatch.setattr(forecast, "MOST_CELLS", 100)
    server.put("busy", cron="* * * * *", url="https://example.com/")

    assert "fewer hours" in server.refusal("GET", "/v1/forecast?hours=168")["detail"]
    assert server.get("/v1/forecast", hours=1)["calls"] == 60
