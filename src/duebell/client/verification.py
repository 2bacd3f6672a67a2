"""Check that a call came from Duebell, and read it."""

from base64 import b64decode
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, Literal, Protocol

from standardwebhooks import Webhook, WebhookVerificationError

from duebell.client import wire
from duebell.client.errors import DuebellError, VerificationError
from duebell.client.models import Model


class Headers(Protocol):
    """A dict, or the headers of any web framework's request."""

    def items(self) -> Iterable[tuple[str, str]]: ...


@dataclass(frozen=True)
class Delivery:
    """A verified call. The fields after `data` are None if the schedule sends no envelope."""

    id: str
    """The occurrence's id, the same for every attempt. Use it to drop a repeat."""
    attempt: int
    data: Any
    planned_for: datetime | None = None
    due_at: datetime | None = None
    schedule_id: str | None = None
    key: str | None = None
    revision: int | None = None
    report_url: str | None = field(default=None, repr=False)
    """With the completion `callback`, and from a pull endpoint. It is a credential."""
    heartbeat_seconds: int | None = None
    origin: str | None = None
    """`schedule`, `trigger` or `replay`."""
    time_zone: str | None = None
    local_time: datetime | None = None
    """The naive time on the clocks of `time_zone`, if the schedule has one. Take the run's date from it."""


class _ScheduleRef(Model, frozen=True):
    id: str
    key: str | None
    revision: int


class _OccurrenceRef(Model, frozen=True):
    id: str
    planned_for: datetime
    origin: str | None = None
    time_zone: str | None = None
    local_time: str | None = None


class _Envelope(Model, frozen=True):
    type: Literal["schedule.due"]
    timestamp: datetime
    schedule: _ScheduleRef
    occurrence: _OccurrenceRef
    data: Any


def verify(body: bytes | str, headers: Headers, secret: str) -> Delivery:
    """Pass the body exactly as it arrived. Raises VerificationError, or ValueError for a malformed secret."""
    webhook = read_secret(secret)
    named = {name.lower(): value for name, value in headers.items()}
    try:
        webhook.verify(body, named, json_parse=False)
    except (WebhookVerificationError, ValueError) as error:
        raise VerificationError(f"{error}. Check the secret, and pass the body as it arrived.") from None
    return read_call(body, named)


def read_call(body: bytes | str, headers: Headers) -> Delivery:
    """Without checking its signature: for a call that was claimed from the server itself."""
    named = {name.lower(): value for name, value in headers.items()}
    id = named["webhook-id"]
    call = partial(
        Delivery,
        id,
        _unsigned_number(named, "duebell-attempt") or 1,
        report_url=named.get("duebell-report-url"),
        heartbeat_seconds=_unsigned_number(named, "duebell-heartbeat-seconds"),
    )
    content = body.encode() if isinstance(body, str) else bytes(body)
    try:
        envelope = wire.decode(content, _Envelope)
    except DuebellError:
        envelope = None
    # Data that is sent alone may look like an envelope, but cannot hold this call's id.
    if envelope is None or envelope.occurrence.id != id:
        return call(_bare_data(content, named.get("content-type")))
    schedule, occurrence = envelope.schedule, envelope.occurrence
    return call(
        envelope.data,
        planned_for=occurrence.planned_for,
        due_at=envelope.timestamp,
        schedule_id=schedule.id,
        key=schedule.key,
        revision=schedule.revision,
        origin=occurrence.origin,
        time_zone=occurrence.time_zone,
        local_time=datetime.fromisoformat(occurrence.local_time) if occurrence.local_time else None,
    )


def _unsigned_number(headers: dict[str, str], name: str) -> int | None:
    """The signature does not cover this header, so it may hold anything."""
    text = headers.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 else None


def read_secret(secret: str) -> Webhook:
    """Raises ValueError for a malformed secret, which the library alone would decode to a wrong key."""
    before, _, encoded = secret.strip().partition("whsec_")
    encoded = encoded.rstrip("=")
    try:
        key = b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if before or not key:
        raise ValueError("The secret must be whsec_ followed by base64, as shown when the endpoint was made.")
    return Webhook(key)


def _bare_data(content: bytes, content_type: str | None) -> Any:
    """Text comes under Duebell's own label for it, or under any that the endpoint sets."""
    if content and content_type != "text/plain; charset=utf-8":
        with suppress(DuebellError):
            return wire.decode(content, object)
    return content.decode() or None
