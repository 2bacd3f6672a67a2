"""Accepted attempts beside an endpoint's limit, its breaker, and overlap."""

from tests.long_jobs.jobs import at, endpoint_of, report
from tests.support.marks import only_sqlite
from tests.support.waiting import eventually

CALLBACK = {"completion": "callback"}


def put_jobs(server, prefix: str, count: int, seconds: float = 0, **fields) -> None:
    definition = {"endpoint": "app", "at": at(seconds), "delivery": CALLBACK} | fields
    server.put_many({f"{prefix}-{number}": definition for number in range(count)})


def test_accepted_attempts_and_plain_calls_share_max_concurrency(server, receiver):
    server.add_endpoint(receiver.url(), name="app", maxConcurrency=2)
    receiver.answer = 202
    put_jobs(server, "long", 3)
    put_jobs(server, "plain", 2, 1, delivery=None)
    server.advance(at(60))
    shown = endpoint_of(server, "app")
    assert (len(receiver.calls), shown["openCalls"], shown["acceptedCalls"]) == (2, 2, 2)

    report(receiver.calls[0].headers, "succeeded")
    server.advance(at(60))
    assert len(receiver.calls) == 3

    server.call("DELETE", f"/v1/schedules/{receiver.calls[1].json['schedule']['key']}")
    server.advance(at(60))
    assert (len(receiver.calls), endpoint_of(server, "app")["openCalls"]) == (5, 1)


@only_sqlite
def test_calls_that_are_claimed_ahead_never_take_an_accepted_attempts_slot(start_server, receiver):
    """On the real clock, a fast endpoint has more calls claimed than it has slots."""
    server, limit = start_server(clock=None), 12
    server.add_endpoint(receiver.url(), name="app", maxConcurrency=limit)
    server.post("/v1/endpoints/app/pause")
    receiver.answer = 202
    due = {"endpoint": "app", "delaySeconds": 0}
    server.put_many({f"job-{n}": due | {"delivery": CALLBACK if n % 20 == 19 else None} for n in range(300)})
    server.post("/v1/endpoints/app/resume")

    def kinds() -> list[bool]:
        return ["duebell-report-url" in call.headers for call in receiver.calls]

    eventually(lambda: endpoint_of(server, "app")["acceptedCalls"] == limit)
    assert (sum(kinds()), len(kinds())) == (limit, 20 * limit)


@only_sqlite
def test_reported_failures_do_not_trip_the_breaker(server, receiver):
    server.add_endpoint(receiver.url(), name="app")
    receiver.answer = 202
    put_jobs(server, "job", 55)
    server.advance(at(0))
    for call in receiver.calls:
        report(call.headers, "failed")

    assert len(server.items("/v1/occurrences", state="retry_wait")) == 55
    circuit = endpoint_of(server, "app")["circuit"]
    assert (circuit["state"], circuit["consecutiveFailures"]) == ("up", 0)


@only_sqlite
def test_accepted_attempts_hold_up_neither_a_probe_nor_the_ramp(server, receiver):
    server.add_endpoint(receiver.url(), name="app")
    receiver.answer = 202
    put_jobs(server, "old", 5)
    server.advance(at(0))
    receiver.answer = 500
    put_jobs(server, "new", 50, 1)
    server.advance(at(1))
    assert endpoint_of(server, "app")["status"] == "down"

    receiver.answer = 202
    server.advance(at(10))
    shown = endpoint_of(server, "app")
    assert (shown["status"], shown["acceptedCalls"]) == ("active", 55)


@only_sqlite
def test_overlap_applies_to_a_callback_however_short_its_limit(server, receiver):
    receiver.answer = 202
    for policy in ("skip", "queue", "allow"):
        delivery = CALLBACK | {"maxDurationSeconds": 30, "onOverlap": policy}
        timing = {"everySeconds": 60, "startsAt": at(60)}
        assert (
            server.put(policy, url=receiver.url(f"/{policy}"), delivery=delivery, **timing)["warnings"] == []
        )
    server.advance(at(60))
    server.advance(at(120), outage=True)  # which leaves the first runs open

    second_runs = {policy: server.states(policy)[1] for policy in ("skip", "queue", "allow")}
    assert second_runs == {"skip": "skipped_overlap", "queue": "due", "allow": "dispatching"}
    report(next(call.headers for call in receiver.calls if call.path == "/queue"), "succeeded")
    server.advance(at(120))
    assert server.states("queue") == ["succeeded", "dispatching", "planned"]
