"""The database's clock leaps ahead and goes back under real nodes."""

import time

from sqlalchemy import NullPool, create_engine, text

from duebell.timing.instants import format_instant, parse_instant
from duebell.worker import lease_keeper
from tests.support.marks import only_postgresql
from tests.support.waiting import eventually

HOUR, DAY, YEAR = 3600, 86_400, 365 * 86_400


def seconds_ahead(instant: str) -> float:
    """Of the true time."""
    return parse_instant(instant, "instant") / 1000 - time.time()


def goes_by(server, offset: float) -> bool:
    return abs(seconds_ahead(server.get("/v1/clock")["now"]) - offset) < 10


def run_now(server, key: str, **definition) -> None:
    server.put(key, delaySeconds=0, **definition)
    eventually(lambda: server.states(key) == ["succeeded"], 10)


def stored(database: str, query: str):
    engine = create_engine(database.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool)
    with engine.connect() as connection:
        return connection.scalar(text(query))


def leap_is_noted(database: str) -> bool:
    return '"leap"' in (stored(database, "SELECT clock FROM installation") or "")


def fill(server, receiver):
    """Gives a function that repeats the put of a one-shot that has run."""
    server.put("repeating", everySeconds=HOUR, url=receiver.url())
    server.put("next-week", delaySeconds=7 * DAY, url=receiver.url())

    def put_again(node):
        definition = {"delaySeconds": 0, "url": receiver.url()}
        return node.call("PUT", "/v1/schedules/done", definition, headers={"Idempotency-Key": "done"})

    put_again(server)
    eventually(lambda: server.states("done") == ["succeeded"])
    return put_again


def test_a_brief_leap_changes_nothing_even_through_a_restart(clock, database, start_node, receiver):
    server = start_node()
    put_again = fill(server, receiver)
    plans = [server.history(key) for key in ("repeating", "next-week")]

    clock.set_offset(YEAR)

    eventually(lambda: "leapt 365 days" in server.log(), 10)
    assert "leapt 365 days" in server.get("/readyz")["detail"]
    eventually(lambda: leap_is_noted(database))
    server.kill()
    server = start_node()
    run_now(server, "meanwhile", url=receiver.url())
    assert abs(int(receiver.calls[-1].headers["webhook-timestamp"]) - time.time()) < 60

    clock.set_offset(0)

    eventually(lambda: "went back from its leap" in server.log())
    eventually(lambda: server.get("/readyz") == {"status": "ok"})
    put_again(server)
    assert server.states("done") == ["succeeded"]
    assert [server.history(key) for key in ("repeating", "next-week")] == plans
    assert len(receiver.calls) == 2


def test_a_leap_that_holds_is_believed_and_is_undone_if_the_clock_comes_back(
    clock, database, start_node, receiver
):
    server = start_node()
    put_again = fill(server, receiver)
    first_runs = {key: server.schedule(key)["nextRunAt"] for key in ("repeating", "next-week")}
    clock.set_offset(YEAR)
    eventually(lambda: leap_is_noted(database), 10)

    # Ten minutes pass, in a long step and a short one: a long one across the end would be a new leap.
    clock.set_offset(YEAR + 560)
    eventually(lambda: goes_by(server, 560))
    clock.set_offset(YEAR + 600)

    eventually(lambda: "nothing is pruned for a day" in server.log())
    eventually(lambda: server.states("next-week") == ["skipped_stale:late"])
    eventually(lambda: seconds_ahead(server.schedule("repeating")["nextRunAt"]) > YEAR)
    put_again(server)
    assert server.states("done") == ["succeeded"]
    ran_in_the_leap = server.schedule("repeating")["nextRunAt"]
    clock.set_offset(seconds_ahead(ran_in_the_leap) + 1)
    assert receiver.wait_for(2)[1].planned_for == ran_in_the_leap
    eventually(lambda: "succeeded" in server.states("repeating"))
    server.kill()

    clock.set_offset(600)  # the true time, after those ten minutes
    server = start_node()

    eventually(lambda: {key: server.schedule(key)["nextRunAt"] for key in first_runs} == first_runs)
    assert "went back by about 365 days" in server.log()
    assert server.states("next-week") == ["planned"]

    # The time that ran in the leap is passed over when it comes again.
    last = parse_instant(ran_in_the_leap, "instant")
    around = [format_instant(last + step * HOUR * 1000) for step in (0, 1)]
    server.call("PATCH", "/v1/schedules/repeating", {"startsAt": around[0]})
    assert server.schedule("repeating")["nextRunAt"] == around[1]
    assert len(receiver.calls) == 2


def test_an_hour_back_strands_no_pace_retry_timer_or_lease(clock, start_node, receiver):
    server = start_node()
    paced = server.add_endpoint(receiver.url("/paced"), maxPerSecond=10)
    run_now(server, "timer", endpoint=paced)
    receiver.answer = 500
    server.put("failing", delaySeconds=0, url=receiver.url(), retry={"initialDelaySeconds": 100})
    eventually(lambda: server.states("failing") == ["retry_wait"])
    receiver.answer = 200

    clock.set_offset(-HOUR)

    eventually(lambda: goes_by(server, -HOUR))
    run_now(server, "after", endpoint=paced)
    eventually(lambda: seconds_ahead(server.history("failing")[0]["nextAttemptAt"]) < -HOUR + 130)
    server.put("timer", delaySeconds=0, endpoint=paced)
    eventually(lambda: server.states("timer") == ["succeeded"] * 2)
    assert "went back by about 1:00:00" in server.log()
    made = [each["id"] for each in map(server.schedule, ("timer", "failing", "after"))]
    assert made == sorted(made)

    receiver.hold()
    server.put("open", delaySeconds=0, url=receiver.url())
    call = receiver.wait_for(5)[-1]
    server.kill()
    clock.set_offset(-2 * HOUR)
    server = start_node()

    eventually(lambda: "lease_expired" in [each["error"] for each in server.attempts(call.webhook_id)], 20)


@only_postgresql
def test_a_step_ahead_takes_no_lease_from_a_living_node(clock, start_server, receiver, monkeypatch):
    monkeypatch.setattr("duebell.worker.lease_watch.GRACE_SECONDS", 0)
    holder = start_server(clock=None)
    receiver.hold()
    holder.put("open", delaySeconds=0, url=receiver.url())
    [call] = receiver.wait_for(1)
    monkeypatch.setattr("duebell.worker.lease_keeper.RENEW_AFTER_SECONDS", 60)
    start_server(clock=None)

    clock.set_offset(HOUR / 2)

    time.sleep(lease_keeper.WATCH_SECONDS + 0.5)
    receiver.release()
    eventually(lambda: holder.states("open") != ["dispatching"])
    assert [each["outcome"] for each in holder.attempts(call.webhook_id)] == ["succeeded"]
