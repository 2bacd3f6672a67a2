from itertools import pairwise
from threading import Event

from duebell.timing.instants import MINUTE, parse_instant
from tests.support.marks import only_sqlite
from tests.support.servers import START
from tests.support.waiting import eventually

EAGER = {"initialDelaySeconds": 0, "maxAttempts": 50}


def fail_at_once(server, receiver, count, retry=None, **settings):
    """One call at a time, so that the counts are exact."""
    receiver.answer = 500
    endpoint = server.add_endpoint(receiver.url(), maxConcurrency=1, **settings)
    server.put_many(
        {
            f"bad:{endpoint}:{n}": {"delaySeconds": 0, "endpoint": endpoint, "retry": retry}
            for n in range(count)
        }
    )
    server.advance(START)
    return endpoint


def circuit(server, endpoint):
    return server.get(f"/v1/endpoints/{endpoint}")["endpoint"]["circuit"]


def test_a_down_endpoint_is_held_probed_in_turn_and_ramped_back_up(server, receiver):
    endpoint = fail_at_once(server, receiver, 70)
    assert len(receiver.calls) == 50
    assert circuit(server, endpoint) == {
        "state": "down",
        "consecutiveFailures": 50,
        "downSince": "2027-01-01T00:00:00.000Z",
        "nextProbeAt": "2027-01-01T00:00:02.000Z",
    }

    server.advance("2027-01-01T00:06:00Z")
    probes = [call.webhook_id for call in receiver.calls[50:]]
    times = [parse_instant(server.attempts(id)[0]["startedAt"], "") for id in probes]
    assert len(set(probes)) == len(probes) == 10
    assert all(0 < later - earlier <= MINUTE for earlier, later in pairwise(times))

    # The first probe succeeds, and what follows is left open to be counted.
    receiver.hold()
    held, probed = receiver.answer, len(receiver.calls) + 1
    receiver.answer = lambda call: 200 if len(receiver.calls) == probed else held(call)
    server.call("PATCH", f"/v1/endpoints/{endpoint}", {"maxConcurrency": 100})
    receiver.wait_for(probed + 2)
    server.advance("2027-01-01T00:06:00Z", wait=False)
    assert (len(receiver.calls), circuit(server, endpoint)["state"]) == (probed + 2, "recovering")

    receiver.release()
    eventually(lambda: len(server.items("/v1/occurrences", state="succeeded")) == 70)
    assert circuit(server, endpoint)["state"] == "up"
    by_duebell = [each for each in server.items("/v1/events") if each["actor"]["type"] == "system"]
    assert [each["type"] for each in by_duebell] == ["endpoint.recovered", "endpoint.down"]


def test_schedules_that_always_fail_do_not_hold_back_the_rest(server, receiver):
    endpoint = fail_at_once(server, receiver, 12, EAGER | {"maxAttempts": 7})
    receiver.answer = lambda call: 500 if call.json["schedule"]["key"].startswith("bad") else 200
    server.put_many({f"good:{n}": {"delaySeconds": 60, "endpoint": endpoint} for n in range(10)})
    server.advance("2027-01-01T00:00:59Z")
    assert circuit(server, endpoint)["state"] == "down"

    server.advance("2027-01-01T00:01:04Z")  # the next probe

    assert len(server.items("/v1/occurrences", state="succeeded")) == 10


@only_sqlite
def test_the_breaker_stays_closed_for_few_occurrences_and_when_opted_out(server, receiver):
    few = fail_at_once(server, receiver, 9, EAGER | {"maxAttempts": 6})
    assert circuit(server, few) == {
        "state": "up",
        "consecutiveFailures": 54,
        "downSince": None,
        "nextProbeAt": None,
    }

    receiver.calls.clear()
    tripped = fail_at_once(server, receiver, 55, {"maxAttempts": 1})
    assert circuit(server, tripped)["state"] == "down"
    server.call("PATCH", f"/v1/endpoints/{tripped}", {"circuitBreaker": False})
    server.advance(START)
    assert (len(receiver.calls), circuit(server, tripped)["state"]) == (55, "up")


def test_long_calls_from_before_an_outage_hold_back_neither_probes_nor_the_recovery(server, receiver):
    receiver.hold()
    endpoint = server.add_endpoint(receiver.url(), maxConcurrency=4)
    at_once = {"delaySeconds": 0, "endpoint": endpoint, "delivery": {"maxDurationSeconds": 7200}}
    server.put_many({f"report:{n}": at_once for n in range(3)})
    receiver.wait_for(3)
    server.advance(START, wait=False)
    receiver.answer = 500
    server.put_many({f"digest:{n}": at_once for n in range(60)})
    server.advance(START)
    server.call("PATCH", f"/v1/endpoints/{endpoint}", {"maxConcurrency": 100})
    server.advance("2027-01-01T00:00:02Z")
    assert circuit(server, endpoint)["state"] == "down"

    answered = Event()
    receiver.answer = lambda call: answered.wait(30) and 200
    # A probe that stays open is joined by another after a minute.
    for time, probes in (("00:01:00", 1), ("00:02:00", 2)):
        server.advance(f"2027-01-01T{time}Z", wait=False)
        assert server.get(f"/v1/endpoints/{endpoint}")["endpoint"]["openCalls"] == 3 + probes
    answered.set()

    eventually(lambda: len(server.items("/v1/occurrences", state="succeeded")) == 60)
