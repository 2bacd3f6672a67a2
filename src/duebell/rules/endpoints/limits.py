"""How many calls an endpoint may start now, and when it may next start one."""

import math
from collections.abc import Sequence

from duebell.rules.context import Context
from duebell.rules.endpoints import circuit
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.projects import Project
from duebell.timing.instants import Instant

# Paced calls are claimed a little ahead and each waits for its own slot. A stalled node can send all that it
# holds at once, so the horizon also bounds the excess: 8% of a second's calls.
PACING_HORIZON_US = 80_000
PACING_LEAD_MS = 40
# An endpoint that answers this many calls in a turn, or one in each slot that a node has, gets up to
# AHEAD_MS of further calls claimed for it.
ANSWERS_TO_CLAIM_AHEAD = 10
AHEAD_MS = 250
# A receiver that takes only a call or two at once is often fragile, and so few answers say little of it.
FEWEST_SLOTS_TO_CLAIM_AHEAD = 3
MOST_AHEAD = 1000
# Calls that wait for a slot bunch up, so none is claimed ahead under a rate that a node could reach.
UNREACHABLE_RATE = 20_000

Paced = Endpoint | Project


def allowance(endpoint: Endpoint, context: Context) -> int:
    return within_project_and_pace(free_slots(endpoint, context.now), endpoint, context)


def project_room(project: Project, context: Context) -> float:
    if project.suspended:
        return 0
    if project.max_concurrency is None:
        return math.inf
    return max(0, project.max_concurrency - context.open_calls_of(project))


def has_project_room(endpoint: Endpoint, context: Context) -> bool:
    project = context.project(endpoint.project_id)
    return project is None or project_room(project, context) > 0


def last_turn_us(endpoint: Endpoint, context: Context) -> int:
    """Endpoints that share their project's limits are served in this order, so that each gets its turn."""
    return endpoint.next_slot_us if _shares_limits(endpoint, context) else 0


def is_pace_in_use(paced: Paced, context: Context) -> bool:
    """Whether its calls have just been going as fast as its rate allows."""
    return (
        paced.max_per_second is not None and paced.next_slot_us > (context.real_now - PACING_LEAD_MS) * 1000
    )


def take_slot(endpoint: Endpoint, context: Context) -> int:
    """Count a call as open, and give the milliseconds that it must wait before starting."""
    endpoint.open_calls += 1
    if _shares_limits(endpoint, context):
        endpoint.next_slot_us = max(endpoint.next_slot_us, context.real_now * 1000)
    return keep_pace(endpoint, context)


def keep_pace(endpoint: Endpoint, context: Context) -> int:
    """Use up the next start that maxPerSecond allows, and give the milliseconds until then."""
    if not (paces := _paces(endpoint, context)):
        return 0
    slot_us = max(_free_slot_us(paced, context) for paced, _ in paces)
    for paced, interval_us in paces:
        # An endpoint's later slot must not use up the project's earlier ones.
        paced.next_slot_us = (slot_us if paced is endpoint else _free_slot_us(paced, context)) + interval_us
    return slot_us // 1000 - context.real_now


def next_slot_at(endpoint: Endpoint, context: Context) -> Instant | None:
    """None if only the end of a call, or a person, can free one."""
    if not has_project_room(endpoint, context):
        return None
    for instant in (context.now, endpoint.probe_at):
        if instant is not None and free_slots(endpoint, instant):
            return max(instant if instant > context.now else 0, _paced_until(endpoint, context))
    return None


def free_slots(endpoint: Endpoint, now: Instant) -> int:
    if endpoint.paused:
        return 0
    most_open = min(endpoint.max_concurrency, circuit.most_open(endpoint, now) + endpoint.accepted_calls)
    return max(0, most_open - endpoint.open_calls)


def own_limit(endpoint: Endpoint, own_leases: int) -> int:
    """How many calls a node may have open at once: what the other nodes' leases leave of the limit."""
    return endpoint.max_concurrency - max(0, endpoint.open_calls - own_leases)


def allowance_ahead(
    endpoint: Endpoint, own_leases: int, durations_ms: Sequence[int], context: Context
) -> int:
    """How many calls a node may claim if it keeps those beyond `own_limit` waiting for a slot.

    A freed slot then fills at once, not after the next turn. `durations_ms` are of its latest calls.
    """
    is_held_back = (
        endpoint.paused or endpoint.max_per_second or endpoint.probe_at is not None or endpoint.failures
    )
    # An accepted attempt keeps its slot after its call ends, so nothing may be waiting to fill that.
    if is_held_back or endpoint.awaited_reports or context.test_clock:
        return 0
    if endpoint.max_concurrency < FEWEST_SLOTS_TO_CLAIM_AHEAD:
        return 0
    limit = own_limit(endpoint, own_leases)
    if limit <= 0 or len(durations_ms) < min(ANSWERS_TO_CLAIM_AHEAD, limit):
        return 0
    if (mean_ms := sum(durations_ms) // len(durations_ms) + 1) > AHEAD_MS:
        return 0
    if any(interval_us * UNREACHABLE_RATE > 1_000_000 for _, interval_us in _paces(endpoint, context)):
        return 0
    ahead = min(limit * AHEAD_MS // mean_ms, 4 * len(durations_ms), MOST_AHEAD)
    return within_project_and_pace(limit - own_leases + ahead, endpoint, context)


def within_project_and_pace(count: int, endpoint: Endpoint, context: Context) -> int:
    if project := context.project(endpoint.project_id):
        count = int(min(count, project_room(project, context)))
    if paces := _paces(endpoint, context):
        room_us = (
            context.real_now * 1000
            + PACING_HORIZON_US
            - max(_free_slot_us(each, context) for each, _ in paces)
        )
        count = min(count, -(-room_us // max(interval_us for _, interval_us in paces)))
    return max(0, count)


def _shares_limits(endpoint: Endpoint, context: Context) -> bool:
    project = context.project(endpoint.project_id)
    return project is not None and bool(project.max_concurrency or project.max_per_second)


def _paces(endpoint: Endpoint, context: Context) -> list[tuple[Paced, int]]:
    """Each rate that applies, with the microseconds between its starts."""
    both = (endpoint, context.project(endpoint.project_id))
    return [(each, -(-1_000_000 // each.max_per_second)) for each in both if each and each.max_per_second]


def _free_slot_us(paced: Paced, context: Context) -> int:
    """A turn may be taken ahead of `now`. Slots before then would all be used at once."""
    return max(paced.next_slot_us, (context.real_now if context.test_clock else context.now) * 1000)


def _paced_until(endpoint: Endpoint, context: Context) -> Instant:
    # Pacing keeps real time, which a frozen clock cannot express: there the endpoint is polled.
    paces = [] if context.test_clock else _paces(endpoint, context)
    return max((paced.next_slot_us // 1000 - PACING_LEAD_MS for paced, _ in paces), default=0)
