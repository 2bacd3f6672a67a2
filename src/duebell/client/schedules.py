"""`client.schedules`. A `ref` is a schedule's id or key, and `if_match` takes its `etag`."""

import builtins
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, Unpack

from duebell.client.answers import (
    BatchResult,
    BulkSchedulesAnswer,
    CancelAnswer,
    CreateAnswer,
    DeleteAnswer,
    Preview,
    ReplaceAnswer,
    ScheduleAnswer,
)
from duebell.client.batches import Change, send_batches
from duebell.client.inputs import Definition, Instant, Timing
from duebell.client.models import Kind, Page, Schedule, Status
from duebell.client.resource import Driver, Resource, listing, operation
from duebell.client.steps import Pages, Steps, pages, send
from duebell.client.wire import fields, label_pairs, present, segment


class Schedules(Resource[Driver]):
    @operation
    def create(
        self, *, key: str | None = None, idempotency_key: str | None = None, **definition: Unpack[Definition]
    ) -> Steps[CreateAnswer]:
        """Create a schedule. A key that is in use is `state_conflict`."""
        body = present(key=key) | fields(definition)
        return send("POST", "schedules", CreateAnswer, body, idempotency_key=idempotency_key)

    @operation
    def replace(
        self, ref: str, *, if_match: str | None = None, **definition: Unpack[Definition]
    ) -> Steps[ReplaceAnswer]:
        """Give a schedule a whole new definition, or create it under this key."""
        return send("PUT", _path(ref), ReplaceAnswer, fields(definition), if_match=if_match)

    @operation
    def read(self, ref: str) -> Steps[ScheduleAnswer]:
        return send("GET", _path(ref), ScheduleAnswer)

    @listing
    def list(
        self,
        *,
        status: Status | Sequence[Status] | None = None,
        kind: Kind | Sequence[Kind] | None = None,
        endpoint: str | None = None,
        labels: Mapping[str, str] | None = None,
        key_prefix: str | None = None,
        limit: int | None = None,
    ) -> Pages[Schedule]:
        """Newest first, or in order of key with `key_prefix`."""
        filters = {"status": status, "kind": kind, "endpoint": endpoint, "key_prefix": key_prefix}
        return pages("schedules", Page[Schedule], limit, label=label_pairs(labels), **filters)

    @operation
    def pause(self, ref: str, *, if_match: str | None = None) -> Steps[ScheduleAnswer]:
        return send("POST", f"{_path(ref)}/pause", ScheduleAnswer, if_match=if_match)

    @operation
    def resume(self, ref: str, *, if_match: str | None = None) -> Steps[ScheduleAnswer]:
        return send("POST", f"{_path(ref)}/resume", ScheduleAnswer, if_match=if_match)

    @operation
    def cancel(self, ref: str, *, if_match: str | None = None) -> Steps[CancelAnswer]:
        """After an answer with an empty `in_flight`, no call is made."""
        return send("POST", f"{_path(ref)}/cancel", CancelAnswer, if_match=if_match)

    @operation
    def trigger(
        self, ref: str, *, if_match: str | None = None, idempotency_key: str | None = None
    ) -> Steps[ScheduleAnswer]:
        """Run it now, leaving its plan alone."""
        path = f"{_path(ref)}/trigger"
        return send("POST", path, ScheduleAnswer, if_match=if_match, idempotency_key=idempotency_key)

    @operation
    def delete(self, ref: str, *, if_match: str | None = None) -> Steps[DeleteAnswer]:
        """Cancel it, erase its history and free its key."""
        return send("DELETE", _path(ref), DeleteAnswer, if_match=if_match)

    @operation
    def batch(
        self,
        changes: Iterable[Change],
        *,
        on_results: Callable[[builtins.list[BatchResult]], object] | None = None,
    ) -> Steps[builtins.list[BatchResult]]:
        """Any number of changes, in order. `on_results` gets each request's results as they come."""
        return send_batches("batch", list[BatchResult], changes, on_results)

    @operation
    def bulk(
        self,
        action: Literal["pause", "resume", "cancel"],
        *,
        labels: Mapping[str, str] | None = None,
        endpoint: str | None = None,
        key_prefix: str | None = None,
        dry_run: bool = False,
    ) -> Steps[BulkSchedulesAnswer]:
        """Act on every schedule that matches all the filters."""
        filters = present(label=label_pairs(labels), endpoint=endpoint, key_prefix=key_prefix)
        body = present(action=action, dry_run=dry_run) | filters
        return send("POST", "bulk/schedules", BulkSchedulesAnswer, body, slow=True)

    @operation
    def preview(
        self, *, after: Instant | None = None, count: int | None = None, **timing: Unpack[Timing]
    ) -> Steps[Preview]:
        """Show when a timing would run, storing nothing."""
        return send("POST", "preview", Preview, fields(timing) | present(after=after, count=count))


def _path(ref: str) -> str:
    return f"schedules/{segment(ref)}"
