"""`client.occurrences` and `client.events`. `since` and `until` bound `planned_for`, inclusively."""

from collections.abc import Sequence

from duebell.client.answers import BulkAnswer
from duebell.client.inputs import Instant
from duebell.client.models import Attempt, Event, Occurrence, Page, State
from duebell.client.resource import Driver, Resource, listing, operation
from duebell.client.steps import Pages, Steps, pages, send
from duebell.client.wire import present, segment


class Occurrences(Resource[Driver]):
    @listing
    def list(
        self,
        *,
        schedule: str | None = None,
        endpoint: str | None = None,
        state: State | Sequence[State] | None = None,
        since: Instant | None = None,
        until: Instant | None = None,
        limit: int | None = None,
    ) -> Pages[Occurrence]:
        """Newest first."""
        filters = {"schedule": schedule, "endpoint": endpoint, "state": state, **_period(since, until)}
        return pages("occurrences", Page[Occurrence], limit, **filters)

    @operation
    def read(self, id: str) -> Steps[Occurrence]:
        return send("GET", f"occurrences/{segment(id)}", Occurrence, member="occurrence")

    @listing
    def attempts(self, id: str) -> Pages[Attempt]:
        """Oldest first."""
        return lambda cursor: send("GET", f"occurrences/{segment(id)}/attempts", Page[Attempt])

    @operation
    def replay(self, id: str, *, idempotency_key: str | None = None) -> Steps[Occurrence]:
        """Run a settled occurrence again, as the new one that is returned."""
        path = f"occurrences/{segment(id)}/replay"
        return send("POST", path, Occurrence, member="occurrence", idempotency_key=idempotency_key)

    @operation
    def bulk_replay(
        self,
        *,
        schedule: str | None = None,
        endpoint: str | None = None,
        state: State | Sequence[State] | None = None,
        since: Instant | None = None,
        until: Instant | None = None,
        dry_run: bool = False,
    ) -> Steps[BulkAnswer]:
        """Replay all that match; by default, those that are `terminal_failed` or `ambiguous`."""
        body = present(
            schedule=schedule, endpoint=endpoint, state=state, dry_run=dry_run, **_period(since, until)
        )
        return send("POST", "bulk/replay", BulkAnswer, body, slow=True)


class Events(Resource[Driver]):
    @listing
    def list(
        self,
        *,
        type: str | Sequence[str] | None = None,
        schedule: str | None = None,
        limit: int | None = None,
    ) -> Pages[Event]:
        """Newest first."""
        return pages("events", Page[Event], limit, type=type, schedule=schedule)


def _period(since: Instant | None, until: Instant | None) -> dict[str, str | None]:
    given = present(since=since, until=until)
    return {"from": given.get("since"), "to": given.get("until")}
