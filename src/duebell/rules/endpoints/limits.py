"""How many calls an endpoint may start now, and when it may next start one."""

from duebell.rules.context import Context
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.timing.instants import Instant

# Paced calls are claimed a little ahead and each waits for its own slot. A stalled node can send all that it
# holds at once, so the horizon also bounds the excess: 8% of a second's calls.
PACING_HORIZON_US = 80_000
PACING_LEAD_MS = 40


def allowance(endpoint: Endpoint, context: Context) -> int:
    if endpoint.probe_at is not None and endpoint.probe_at > context.now:
        return 0
    free = free_slots(endpoint)
    if endpoint.max_per_second is None:
        return free
    room_us = context.real_now * 1000 + PACING_HORIZON_US - _free_slot_us(endpoint, context)
    return max(0, min(free, -(-room_us // _slot_us(endpoint.max_per_second))))


def take_slot(endpoint: Endpoint, context: Context) -> int:
    """Count a call as open, and give the milliseconds that it must wait before starting."""
    endpoint.open_calls += 1
    if endpoint.max_per_second is None:
        return 0
    slot_us = _free_slot_us(endpoint, context)
    endpoint.next_slot_us = slot_us + _slot_us(endpoint.max_per_second)
    return slot_us // 1000 - context.real_now


def next_wake(
    endpoint: Endpoint, first_planned: Instant | None, first_waiting: Instant | None, context: Context
) -> Instant | None:
    """A held endpoint wakes only to plan, so its backlog costs the worker nothing."""
    wakes = [] if first_planned is None else [first_planned]
    if first_waiting is not None and free_slots(endpoint):
        wakes.append(max(first_waiting, endpoint.probe_at or 0, _paced_until(endpoint, context)))
    if not wakes:
        return None
    # An endpoint with work in hand keeps its place in line; one that was just served goes to the back.
    place = context.now if endpoint.wake_at is None else min(endpoint.wake_at, context.now)
    return max(min(wakes), place)


def free_slots(endpoint: Endpoint) -> int:
    if endpoint.paused:
        return 0
    limit = endpoint.max_concurrency
    if endpoint.down_since is not None:
        limit = min(limit, endpoint.ramp or 1)  # one probe, beside any calls that were already open
    elif endpoint.ramp is not None:
        limit = min(limit, endpoint.ramp)
    return max(0, limit - endpoint.open_calls)


def _free_slot_us(endpoint: Endpoint, context: Context) -> int:
    """A turn may be taken ahead of `now`. Slots before then would all be used at once."""
    return max(endpoint.next_slot_us, (context.real_now if context.test_clock else context.now) * 1000)


def _slot_us(per_second: int) -> int:
    return -(-1_000_000 // per_second)


def _paced_until(endpoint: Endpoint, context: Context) -> Instant:
    # Pacing keeps real time, which a frozen clock cannot express: there the endpoint is polled.
    if endpoint.max_per_second is None or context.test_clock:
        return 0
    return endpoint.next_slot_us // 1000 - PACING_LEAD_MS
