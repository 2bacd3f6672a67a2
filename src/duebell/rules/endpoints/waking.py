"""When the worker next looks at an endpoint or a project, which is also its place in line."""

from duebell.rules.context import Context
from duebell.rules.endpoints import circuit, limits
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.rules.endpoints.pulling import watch_for_workers
from duebell.rules.occurrences.holds import note_hold
from duebell.timing.instants import Instant


def set_wake(
    endpoint: Endpoint, first_planned: Instant | None, first_waiting: Instant | None, context: Context
) -> None:
    """A held endpoint wakes only to plan, so its backlog costs the worker nothing."""
    circuit.note_queue(endpoint, (first_planned, first_waiting), context.now)
    wakes = [] if first_planned is None else [first_planned]
    has_waiting = first_waiting is not None and first_waiting <= context.now
    note_hold(endpoint, has_waiting, context)
    project = context.project(endpoint.project_id)
    wants_room = first_waiting is not None and not endpoint.paused
    is_parked = wants_room and not limits.has_project_room(endpoint, context)
    endpoint.parked_at = (endpoint.parked_at or context.now) if is_parked else None
    if project and is_parked:
        project.has_parked_endpoints = True
        endpoint.unclaimed_since = None
    elif endpoint.is_pull:
        wakes += filter(None, [watch_for_workers(endpoint, first_waiting, context)])
    elif first_waiting is not None and (slot_at := limits.next_slot_at(endpoint, context)) is not None:
        wakes.append(max(first_waiting, slot_at))
    endpoint.wake_at = place_in_line(min(wakes, default=None), endpoint.wake_at, context.now)


def place_in_line(work_at: Instant | None, place: Instant | None, now: Instant) -> Instant | None:
    """One with work in hand keeps its place. One that has none, as it was just served, goes to the back."""
    return None if work_at is None else max(work_at, now if place is None else min(place, now))
