"""`client.schedules`. A `ref` is a schedule's id or key, and `if_match` takes its `etag`."""

import builtins
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Unpack

from msgspec import UNSET

from duebell.client.answers import (
    BackfillAnswer,
    BatchResult,
    BulkSchedulesAnswer,
    CancelAnswer,
    CreateAnswer,
    DeleteAnswer,
    Explanation,
    Preview,
    ReplaceAnswer,
    ScheduleAnswer,
    Upcoming,
)
from duebell.client.batches import Change, send_batches
from duebell.client.definition import Definition, Timing
from duebell.client.inputs import Instant
from duebell.client.models import Kind, Page, Schedule, Status
from duebell.client.resource import Driver, Resource, listing, operation
from duebell.client.steps import Pages, Steps, pages, send
from duebell.client.wire import fields, label_pairs, period, present, segment


class Schedules(Resource[Driver]):
    @operation
    def create(
        self,
        *,
        key: str | None = None,
        idempotency_key: str | None = None,
        dry_run: bool = False,
        upcoming: int = 0,
        **definition: Unpack[Definition],
    ) -> Steps[CreateAnswer]:
        """Create a schedule. A key that is in use is `state_conflict`."""
        body, query = present(key=key) | fields(definition), _query(dry_run, upcoming)
        return send("POST", "schedules", CreateAnswer, body, query=query, idempotency_key=idempotency_key)

    @operation
    def replace(
        self,
        ref: str,
        *,
        if_match: str | None = None,
        version: int | None = None,
        dry_run: bool = False,
        upcoming: int = 0,
        **definition: Unpack[Definition],
    ) -> Steps[ReplaceAnswer]:
        """Give a schedule a whole new definition, or create it under this key.

        A `version` at or below the highest seen for the key changes nothing, and `schedule` may then be None.
        """
        body, query = fields(definition) | present(version=version), _query(dry_run, upcoming)
        return send("PUT", _path(ref), ReplaceAnswer, body, query=query, if_match=if_match)

    @operation
    def update(
        self,
        ref: str,
        *,
        if_match: str | None = None,
        dry_run: bool = False,
        upcoming: int = 0,
        **definition: Unpack[Definition],
    ) -> Steps[ReplaceAnswer]:
        """Change the fields given and keep the rest. None restores a default, or removes a label."""
        query = _query(dry_run, upcoming)
        return send("PATCH", _path(ref), ReplaceAnswer, fields(definition), query=query, if_match=if_match)

    @operation
    def read(self, ref: str) -> Steps[ScheduleAnswer]:
        return send("GET", _path(ref), ScheduleAnswer)

    @operation
    def upcoming(self, ref: str, *, count: int | None = None) -> Steps[Upcoming]:
        """Its next runs, with its grid, spread and limits."""
        return send("GET", f"{_path(ref)}/upcoming", Upcoming, query=present(count=count))

    @listing
    def list(
        self,
        *,
        status: Status | Sequence[Status] | None = None,
        kind: Kind | Sequence[Kind] | None = None,
        endpoint: str | None = None,
        labels: Mapping[str, str] | None = None,
        key_prefix: str | None = None,
        include: Literal["definition"] | None = None,
        limit: int | None = None,
    ) -> Pages[Schedule]:
        """Newest first, or in order of key with `key_prefix`."""
        filters = {"status": status, "kind": kind, "endpoint": endpoint, "key_prefix": key_prefix}
        return pages(
            "schedules", Page[Schedule], limit, label=label_pairs(labels), include=include, **filters
        )

    @operation
    def pause(
        self, ref: str, *, if_match: str | None = None, until: Instant | None = None
    ) -> Steps[ScheduleAnswer]:
        """With `until`, it resumes by itself."""
        return send("POST", f"{_path(ref)}/pause", ScheduleAnswer, present(until=until), if_match=if_match)

    @operation
    def resume(self, ref: str, *, if_match: str | None = None) -> Steps[ScheduleAnswer]:
        return send("POST", f"{_path(ref)}/resume", ScheduleAnswer, if_match=if_match)

    @operation
    def cancel(
        self, ref: str, *, if_match: str | None = None, version: int | None = None
    ) -> Steps[CancelAnswer]:
        """After an answer with an empty `in_flight`, no call is made."""
        return send("POST", f"{_path(ref)}/cancel", CancelAnswer, present(version=version), if_match=if_match)

    @operation
    def trigger(
        self,
        ref: str,
        *,
        planned_for: Instant | None = None,
        data: Any = UNSET,
        if_match: str | None = None,
        idempotency_key: str | None = None,
    ) -> Steps[ScheduleAnswer]:
        """Run it now, leaving its plan alone. `planned_for` and `data` hold for this run alone."""
        body = present(planned_for=planned_for) | ({} if data is UNSET else {"data": data})
        path = f"{_path(ref)}/trigger"
        return send("POST", path, ScheduleAnswer, body, if_match=if_match, idempotency_key=idempotency_key)

    @operation
    def skip(
        self, ref: str, *, planned_for: Instant | None = None, if_match: str | None = None
    ) -> Steps[ScheduleAnswer]:
        """Leave out one time to come: by default, the next."""
        body = present(planned_for=planned_for)
        return send("POST", f"{_path(ref)}/skip", ScheduleAnswer, body, if_match=if_match)

    @operation
    def unskip(
        self, ref: str, *, planned_for: Instant | None = None, if_match: str | None = None
    ) -> Steps[ScheduleAnswer]:
        body = present(planned_for=planned_for)
        return send("POST", f"{_path(ref)}/unskip", ScheduleAnswer, body, if_match=if_match)

    @operation
    def backfill(
        self, ref: str, *, since: Instant, until: Instant, if_match: str | None = None, dry_run: bool = False
    ) -> Steps[BackfillAnswer]:
        """Run each past time in this inclusive period, but those that succeeded or are unsettled."""
        body = period(since, until) | present(dry_run=dry_run)
        return send("POST", f"{_path(ref)}/backfill", BackfillAnswer, body, if_match=if_match)

    @operation
    def explain(self, ref: str, at: Instant) -> Steps[Explanation]:
        """What became of this time, and why."""
        return send("GET", f"{_path(ref)}/explain", Explanation, query=present(at=at))

    @operation
    def delete(
        self, ref: str, *, if_match: str | None = None, version: int | None = None
    ) -> Steps[DeleteAnswer]:
        """Cancel it, erase its history and free its key."""
        query = present(version=version)
        return send("DELETE", _path(ref), DeleteAnswer, query=query, if_match=if_match, slow=True)

    @operation
    def batch(
        self,
        changes: Iterable[Change],
        *,
        include: Literal["definition"] | None = None,
        on_results: Callable[[builtins.list[BatchResult]], object] | None = None,
    ) -> Steps[builtins.list[BatchResult]]:
        """Any number of changes, in order. `on_results` gets each request's results as they come."""
        return send_batches("batch", list[BatchResult], changes, on_results, include=include)

    @operation
    def bulk(
        self,
        action: Literal["pause", "resume", "cancel", "delete"],
        *,
        labels: Mapping[str, str] | None = None,
        endpoint: str | None = None,
        key_prefix: str | None = None,
        until: Instant | None = None,
        dry_run: bool = False,
    ) -> Steps[BulkSchedulesAnswer]:
        """Act on every schedule that matches all the filters. `until` ends a pause."""
        filters = present(label=label_pairs(labels), endpoint=endpoint, key_prefix=key_prefix)
        body = present(action=action, until=until, dry_run=dry_run) | filters
        return send("POST", "bulk/schedules", BulkSchedulesAnswer, body, slow=True)

    @operation
    def preview(
        self, *, after: Instant | None = None, count: int | None = None, **timing: Unpack[Timing]
    ) -> Steps[Preview]:
        """Show when a timing would run, storing nothing."""
        return send("POST", "preview", Preview, fields(timing) | present(after=after, count=count))


def _query(dry_run: bool, upcoming: int) -> dict[str, Any]:
    return present(dry_run=dry_run or None, upcoming=upcoming or None)


def _path(ref: str) -> str:
    return f"schedules/{segment(ref)}"
