"""A judge that finds nothing would pass any run."""

from tests.chaos import judge
from tests.chaos.clients import Promises
from tests.chaos.witness import Arrival

CALL = Arrival("/narrow", "job", 100_000, "occ_1", attempt=1, began=100.0, ended=101.0)
REPEAT = CALL._replace(attempt=2, began=102.0, ended=103.0)
RUN = ("job", 100_000)


class History:
    def __init__(self, *outcomes: str, error: str = "lease_expired") -> None:
        self._error = error
        self._outcomes = outcomes

    def attempts(self, occurrence_id: str) -> list[dict]:
        return [{"outcome": outcome, "error": self._error} for outcome in self._outcomes]


def test_lost_doubled_early_and_withdrawn_runs_are_found():
    assert list(judge.lost([], Promises({RUN})))
    assert list(judge.under_two_ids([CALL, REPEAT._replace(webhook_id="occ_2")]))
    assert list(judge.early([CALL._replace(began=99.999)]))
    assert list(judge.unwanted([CALL], Promises()))
    assert list(judge.unwanted([CALL], Promises(may_run={RUN}, silent_after={"job": 99.0})))


def test_only_an_ambiguous_attempt_that_has_ended_explains_a_repeat():
    ambiguous = History("ambiguous", "succeeded")

    assert not list(judge.unexplained_repeats([CALL, REPEAT], ambiguous))
    assert list(judge.unexplained_repeats([CALL, REPEAT], History("succeeded", "succeeded")))
    assert list(judge.unexplained_repeats([CALL, REPEAT._replace(attempt=1)], ambiguous))
    assert list(judge.unexplained_repeats([CALL, REPEAT._replace(began=100.5)], ambiguous))


def test_a_job_is_repeated_only_if_it_failed_died_or_lost_its_call():
    def breaches(history: History, result: str | None, was_taken: bool | None):
        first = CALL._replace(path="/pull", result=result, was_taken=was_taken)
        return list(judge.unexplained_repeats([first, REPEAT], history))

    silent = History("ambiguous", error="heartbeat_lost")
    assert breaches(History("failed"), "failed", True) == breaches(silent, None, None) == []
    assert breaches(History("ambiguous"), "succeeded", False) == []
    assert breaches(History("ambiguous"), "succeeded", True)
    assert breaches(History("ambiguous"), "failed", True)
    assert breaches(silent, "succeeded", False)


def test_a_jobs_history_must_match_its_report():
    def breaches(state: str, result: str | None, was_taken: bool | None):
        job = CALL._replace(path="/callback", result=result, was_taken=was_taken)
        return list(judge.misrecorded([{"id": "occ_1", "state": state, "attemptCount": 1}], [job], History()))

    assert breaches("succeeded", "succeeded", True) == breaches("cancelled", "failed", True) == []
    assert breaches("succeeded", None, None)
    assert breaches("cancelled", "succeeded", True)
    assert list(judge.lost([CALL._replace(result="failed")], Promises({RUN})))


def test_a_limit_may_be_passed_only_during_a_fault():
    def breaches(calls: int, unhealthy=()):
        return list(judge.over_the_limit(judge.peak_concurrency([CALL] * calls, list(unhealthy))))

    assert breaches(4)
    assert breaches(3) == breaches(4, [(99.0, 102.0)]) == []


def test_a_lost_trigger_and_a_slow_failover_are_breaches():
    came = Arrival("/quick-1", "job", 1000, "occ_1", 1, 20.0, 20.1)

    assert len(list(judge.lost([came], Promises(triggered={"occ_1", "occ_2"})))) == 1
    assert len(list(judge.slow_resumptions([came], [5.0, 15.0]))) == 1
