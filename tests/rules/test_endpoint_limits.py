"""An endpoint's breaker and limits, on the pure rules."""

import pytest

from duebell.rules.context import Context
from duebell.rules.endpoints import circuit, limits
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.occurrences.attempts import LEASE_EXPIRED, Lease, Reply
from duebell.timing.instants import HOUR, MINUTE, SECOND


@pytest.fixture
def context():
    return Context(0, 0, False, None, lambda kind: f"{kind}_1", lambda: 0, str, "")


@pytest.fixture
def endpoint():
    return Endpoint("ep_1", "project", "https://example.com/", "", "", 0, 0)


def answer(endpoint, context, reply, occurrences=range(1)):
    for number in occurrences:
        circuit.note_reply(
            endpoint, Lease("att", "", f"occ_{number:03}", "sch", "ep_1", context.now, 0), reply, context
        )


def claim(endpoint, context):
    limits.take_slot(endpoint, context)
    circuit.note_claim(endpoint, context.now)


@pytest.mark.parametrize(
    ("reply", "occurrences", "is_down"),
    [
        (Reply("failed", 500), range(50), True),
        (Reply("failed", 500), range(49), False),
        (Reply("failed", 500), [1, 2] * 50, False),
        (Reply("failed", 410), range(50), False),
        (LEASE_EXPIRED, range(50), False),
    ],
)
def test_only_many_failures_of_many_runs_take_it_down(endpoint, context, reply, occurrences, is_down):
    answer(endpoint, context, reply, occurrences)

    assert (endpoint.down_since is not None) == is_down


def test_a_probe_that_takes_hours_is_joined_by_another_every_minute(endpoint, context):
    answer(endpoint, context, Reply("failed", 500), range(50))
    context.now = 2 * SECOND
    claim(endpoint, context)

    assert [limits.free_slots(endpoint, context.now + wait) for wait in (0, MINUTE - 1, MINUTE, HOUR)] == [
        0,
        0,
        1,
        1,
    ]


def test_paced_calls_get_evenly_spaced_slots(endpoint, context):
    endpoint.max_per_second = 100

    waits = [limits.take_slot(endpoint, context) for _ in range(limits.allowance(endpoint, context))]

    assert waits == list(range(0, 80, 10))
    assert limits.allowance(endpoint, context) == 0


def test_calls_are_claimed_ahead_only_for_a_fast_healthy_endpoint_and_within_this_nodes_share(
    endpoint, context
):
    endpoint.open_calls = endpoint.max_concurrency

    def ahead(own_leases, duration_ms):
        return limits.allowance_ahead(endpoint, own_leases, [duration_ms] * 50, context)

    assert ahead(100, 5) > 0
    assert ahead(100, 1000) == ahead(0, 5) == 0
    assert limits.own_limit(endpoint, 30) == 30
    endpoint.failures = 1
    assert ahead(100, 5) == 0


def test_calls_are_claimed_ahead_for_an_endpoint_with_few_slots_once_each_has_answered(endpoint, context):
    endpoint.max_concurrency = 3

    assert limits.allowance_ahead(endpoint, 0, [30, 30, 30], context) > 3
    assert limits.allowance_ahead(endpoint, 0, [30, 30], context) == 0
    assert limits.allowance_ahead(endpoint, 0, [], context) == 0
    endpoint.max_concurrency = 2
    assert limits.allowance_ahead(endpoint, 0, [30, 30], context) == 0


def test_calls_that_outlast_an_outage_do_not_stop_the_recovery(endpoint, context):
    earlier = Lease("att", "", "occ", "sch", "ep_1", -1, 0)
    answer(endpoint, context, Reply("failed", 500), range(50))
    endpoint.open_calls = 10

    circuit.note_reply(endpoint, earlier, Reply("succeeded", 200), context)

    assert limits.next_slot_at(endpoint, context) == MINUTE
