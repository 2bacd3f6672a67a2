"""`client.occurrences` and `client.events`. `since` and `until` bound `planned_for`, inclusively."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, Unpack

from duebell.client.answers import BulkOccurrencesAnswer, Counts
from duebell.client.inputs import Instant
from duebell.client.models import Attempt, Event, Occurrence, Page, State, Status
from duebell.client.resource import Driver, Resource, listing, operation
from duebell.client.steps import Pages, Steps, pages, send
from duebell.client.wire import label_pairs, period, present, segment


class ScheduleFilter(TypedDict, total=False):
    """Whose occurrences. All that is given must match."""

    schedule: str | None
    endpoint: str | None
    labels: Mapping[str, str] | None
    schedule_status: Status | Sequence[Status] | None
    key_prefix: str | None


class OccurrenceFilter(ScheduleFilter, total=False):
    state: State | Sequence[State] | None
    owed: bool | None
    since: Instant | None
    until: Instant | None
    settled_since: Instant | None


class Occurrences(Resource[Driver]):
    @listing
    def list(
        self, *, overdue: bool = False, limit: int | None = None, **filters: Unpack[OccurrenceFilter]
    ) -> Pages[Occurrence]:
        """Newest first."""
        return pages("occurrences", Page[Occurrence], limit, overdue=overdue or None, **_filters(**filters))

    @operation
    def counts(self, **filters: Unpack[ScheduleFilter]) -> Steps[Counts]:
        """How many are owed, retrying and overdue."""
        return send("GET", "counts", Counts, query=_filters(**filters))

    @operation
    def read(self, id: str) -> Steps[Occurrence]:
        return send("GET", f"occurrences/{segment(id)}", Occurrence, member="occurrence")

    @listing
    def attempts(self, id: str) -> Pages[Attempt]:
        """Oldest first."""
        return lambda cursor: send("GET", f"occurrences/{segment(id)}/attempts", Page[Attempt])

    @operation
    def replay(
        self, id: str, *, if_owed: bool = False, idempotency_key: str | None = None
    ) -> Steps[Occurrence]:
        """Run a settled occurrence again, as the new one that is returned."""
        path, body = f"occurrences/{segment(id)}/replay", present(if_owed=if_owed or None)
        return send("POST", path, Occurrence, body, member="occurrence", idempotency_key=idempotency_key)

    @operation
    def dismiss(self, id: str) -> Steps[Occurrence]:
        """Write off a run that is owed."""
        return send("POST", f"occurrences/{segment(id)}/dismiss", Occurrence, member="occurrence")

    @operation
    def bulk_replay(
        self, *, as_of: str | None = None, dry_run: bool = False, **filters: Unpack[OccurrenceFilter]
    ) -> Steps[BulkOccurrencesAnswer]:
        """Replay all that match; without `state` or `owed`, the `terminal_failed` and `ambiguous`."""
        body = _filters(as_of=as_of, dry_run=dry_run, **filters)
        return send("POST", "bulk/replay", BulkOccurrencesAnswer, body, slow=True)

    @operation
    def bulk_dismiss(
        self, *, as_of: str | None = None, dry_run: bool = False, **filters: Unpack[OccurrenceFilter]
    ) -> Steps[BulkOccurrencesAnswer]:
        """Write off all that match and are owed."""
        body = _filters(as_of=as_of, dry_run=dry_run, **filters)
        return send("POST", "bulk/dismiss", BulkOccurrencesAnswer, body, slow=True)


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


def _filters(
    *,
    labels: Mapping[str, str] | None = None,
    since: Instant | None = None,
    until: Instant | None = None,
    **rest: object,
) -> dict[str, Any]:
    return present(label=label_pairs(labels), **rest) | period(since, until)
