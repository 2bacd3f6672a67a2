"""Jobs that fall silent or run over, and the outages that are not their fault."""

import pytest
from msgspec.structs import replace
from sqlalchemy import update

from duebell.rules.clock.counting import Reading, count_on
from duebell.rules.clock.record import ClockRecord
from duebell.store.queries.installation import Moment, read_moment, set_clock_record
from duebell.store.queries.open_attempts import pull_back_deadlines
from duebell.store.rows.records import OPEN_ATTEMPTS
from duebell.store.rows.sets import Packed
from duebell.store.schema.tables import open_attempts
from duebell.timing.instants import HOUR, format_instant, parse_instant
from duebell.worker.report_deadlines import has_gap
from tests.long_jobs.jobs import at, endings, endpoint_of, report
from tests.support.marks import only_sqlite

ONCE = {"maxAttempts": 1}
DAY = 86_400


def test_a_killed_job_is_noticed_by_its_heartbeat_and_retried(server, receiver, start_job):
    first = start_job(heartbeatSeconds=30)
    server.advance(at(29))
    report(first, "running")
    server.advance(at(58.999))
    assert server.states("job") == ["dispatching"]

    server.advance(at(70))
    assert endings(server, "job") == [("ambiguous", "heartbeat_lost")]
    assert [report(first, status) for status in ("running", "failed", "succeeded")] == ["state_conflict"] * 3
    second = receiver.calls[1].headers
    assert (second["webhook-id"], second["duebell-attempt"]) == (first["webhook-id"], "2")
    assert (report(second, "succeeded"), server.states("job")) == ("go on", ["succeeded"])


@only_sqlite
def test_heartbeats_do_not_lift_the_limit_on_the_whole_attempt(server, start_job):
    start_job("quiet", ONCE)
    beating = start_job("beating", ONCE, heartbeatSeconds=60, maxDurationSeconds=100)
    for seconds in (50, 99):
        server.advance(at(seconds))
        assert report(beating, "running") == "go on"
    server.advance(at(100))
    assert endings(server, "beating") == [("ambiguous", "report_timeout")]

    server.advance(at(3599))
    assert server.states("quiet") == ["dispatching"]
    server.advance(at(3600))
    assert (server.states("quiet"), endings(server, "quiet")) == (["ambiguous"], endings(server, "beating"))
    assert endpoint_of(server, "app")["openCalls"] == 0


def test_a_late_success_is_believed(server, receiver, start_job):
    jobs = {
        "ended": start_job("ended", ONCE, heartbeatSeconds=10),
        "waiting": start_job("waiting", heartbeatSeconds=10),
    }
    server.advance(at(11))
    assert [server.states(key) for key in jobs] == [["ambiguous"], ["retry_wait"]]

    for key, job in jobs.items():
        assert [report(job, "succeeded", message="late") for _ in range(2)] == ["go on"] * 2
        assert (server.states(key), endings(server, key)) == (["succeeded"], [("succeeded", None)])
        assert server.schedule(key)["status"] == "completed"
    server.advance(at(DAY))
    assert len(receiver.calls) == 2


def test_after_an_outage_a_job_has_a_heartbeat_or_else_a_minute(server, start_job):
    start_job("beating", ONCE, heartbeatSeconds=20)
    start_job("quiet", ONCE)
    finished = start_job("finished", ONCE)
    server.advance(at(DAY), outage=True)
    assert (report(finished, "failed"), endings(server, "finished")) == ("go on", [("failed", "reported")])

    for key, seconds, error in (("beating", 20, "heartbeat_lost"), ("quiet", 60, "report_timeout")):
        server.advance(at(DAY + seconds - 0.001))
        assert server.states(key) == ["dispatching"]
        server.advance(at(DAY + seconds))
        assert endings(server, key) == [("ambiguous", error)]


def test_a_restart_is_an_outage(server, start_server, start_job):
    job = start_job(retry=ONCE, heartbeatSeconds=20)
    server.stop()

    later = start_server(clock=at(600))
    later.advance(at(619))
    assert (report(job, "running", later), later.states("job")) == ("go on", ["dispatching"])
    later.advance(at(639))
    assert endings(later, "job") == [("ambiguous", "heartbeat_lost")]


@only_sqlite
def test_daily_outages_do_not_put_a_deadline_off_for_ever(server, start_job):
    start_job(retry=ONCE, heartbeatSeconds=DAY, maxDurationSeconds=7 * DAY)
    for noon in (DAY // 2, DAY + DAY // 4):
        server.advance(at(noon - 5))
        server.advance(at(noon), outage=True)
    server.advance(at(DAY + DAY // 2))

    assert endings(server, "job") == [("ambiguous", "heartbeat_lost")]


def test_a_clock_that_leaps_ahead_and_back_leaves_no_deadline_far_off(server, start_job):
    start_job("before", heartbeatSeconds=20)
    start_job("before-quiet")
    server.advance(at(365 * DAY), outage=True)
    start_job("during")

    with server.node.database.backend.writing() as connection:
        assert not pull_back_deadlines(connection, parse_instant(at(5), "now"))
        stored = sorted(
            OPEN_ATTEMPTS.fetch(connection, Packed(OPEN_ATTEMPTS.select())), key=lambda each: each.deadline_at
        )

    assert [format_instant(each.deadline_at) for each in stored] == [at(25), at(3600), at(3605)]


def test_a_job_accepted_while_the_clock_was_briefly_back_has_time_to_report(server, start_job):
    job = start_job(heartbeatSeconds=20)
    server.advance(at(1))

    with server.node.database.backend.writing() as connection:  # as another node would leave it
        set_clock_record(connection, replace(read_moment(connection).clock, gone_back=HOUR))
        connection.execute(update(open_attempts).values(deadline_at=open_attempts.c.deadline_at - HOUR))
    server.advance(at(10))

    assert endings(server, "job") == []
    assert (report(job, "succeeded"), endings(server, "job")) == ("go on", [("succeeded", None)])


@pytest.mark.parametrize(("offset", "is_gap"), [(0, False), (-HOUR, True)])
def test_a_step_back_between_two_checks_counts_as_an_outage_though_no_node_noted_it(offset, is_gap):
    count, moments = None, []
    for timer, off_by in ((0, 0), (1000, offset), (2000, 0)):
        count = count_on(
            count, Reading(parse_instant(at(0), "at") + timer + off_by, ClockRecord(), timer, timer)
        )
        moments.append(Moment(count.now, count.now, False, "2026f", False, timer, timer, count))

    assert has_gap(moments[0], moments[2]) == is_gap
