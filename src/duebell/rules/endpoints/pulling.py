"""A pull endpoint is down while calls wait for it and no worker asks for them."""

from duebell.rules.context import Context
from duebell.rules.endpoints.endpoint import Endpoint
from duebell.timing.instants import MINUTE, Instant, format_instant

LONGEST_UNCLAIMED = 5 * MINUTE


def watch_for_workers(endpoint: Endpoint, first_waiting: Instant | None, context: Context) -> Instant | None:
    """Gives when to look again. A worker that is running a job may rightly have no room to ask for more."""
    if endpoint.down_since is not None:
        return None
    if endpoint.paused or endpoint.open_calls or first_waiting is None or first_waiting > context.now:
        endpoint.unclaimed_since = None
        return None if endpoint.paused or endpoint.open_calls else first_waiting
    since = endpoint.unclaimed_since = min(endpoint.unclaimed_since or context.now, context.now)
    if context.now < since + LONGEST_UNCLAIMED:
        return since + LONGEST_UNCLAIMED
    endpoint.down_since = since
    context.emit("endpoint.down", endpoint.project_id, None, endpoint=endpoint.id, reason="no_worker")
    return None


def note_worker(endpoint: Endpoint, context: Context) -> None:
    if endpoint.down_since is not None:
        since = format_instant(endpoint.down_since)
        context.emit("endpoint.recovered", endpoint.project_id, None, endpoint=endpoint.id, downSince=since)
    endpoint.last_claim_at = context.now
    endpoint.down_since = endpoint.unclaimed_since = None
