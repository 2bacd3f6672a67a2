import pytest

from tests.chaos.database import Database
from tests.chaos.routes import ROUTES
from tests.chaos.trial import run_trial
from tests.support.clocks import faketime_library
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import postgres_programs


@pytest.mark.skipif(
    not (postgres_programs() and faketime_library()), reason="needs PostgreSQL and libfaketime"
)
def test_three_nodes_keep_every_promise_through_faults(tmp_path):
    with Database() as database:
        verdict = run_trial(database.url, tmp_path, seed=1, count=2000, seconds=30, victim=database)

    assert verdict.breaches == {}
    assert verdict.runs >= 2000
    assert min(verdict.jobs.values()) > 0
    assert verdict.repeats > 0, "no fault hit an open call, so the run proves little"


def test_three_nodes_behind_pgbouncer_repeat_nothing_without_faults(cluster, tmp_path):
    with pgbouncer(cluster.new_database()) as url:
        verdict = run_trial(url, tmp_path, seed=2, count=600, seconds=3)

    assert verdict.breaches == {}
    assert (verdict.runs >= 600, verdict.repeats) == (True, 0)
    assert verdict.peaks["/narrow"] > 1, (
        f"the limit of {ROUTES['/narrow'].max_concurrency} was never approached"
    )
