"""The scenarios of `python -m benchmarks.jobs`, small. Each makes its own assertions."""

import pytest

from benchmarks.jobs.digests import outage, weekend
from benchmarks.jobs.explanations import explanations
from benchmarks.jobs.pacing import drain
from benchmarks.jobs.reminders import races
from benchmarks.jobs.stage import Stage


@pytest.fixture
def stage(start_server, database, receiver):
    return Stage(start_server, 1 if database.startswith("sqlite") else 2, receiver)


def test_each_user_gets_one_digest_a_local_day_across_a_clock_change(stage):
    weekend(stage, users=60)


def test_every_digest_arrives_after_an_outage_in_the_peak_with_two_alerts(stage):
    outage(stage, users=450)


def test_nodes_share_one_rate_limit(stage):
    drain(stage, calls=100)


def test_the_api_tells_what_became_of_each_time_of_any_key(stage):
    explanations(stage, users=16)


def test_no_call_arrives_after_a_cancel_with_nothing_in_flight(stage):
    races(stage, stored=4000)
