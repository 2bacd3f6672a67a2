"""The items of a batch, and their split into requests that the server takes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self, Unpack

import msgspec

from duebell.client import wire
from duebell.client.inputs import Definition

MAX_CHANGES = 1000
# Under the 1 MiB that nginx, and the gateways built on it, let through unless told otherwise.
MAX_BYTES = 1_000_000


@dataclass(frozen=True, slots=True)
class Change:
    """One change to the schedule with this id or key."""

    ref: str
    json: bytes

    @classmethod
    def put(cls, ref: str, *, if_match: str | None = None, **definition: Unpack[Definition]) -> Self:
        return cls._of("put", ref, if_match, schedule=wire.fields(definition))

    @classmethod
    def pause(cls, ref: str, *, if_match: str | None = None) -> Self:
        return cls._of("pause", ref, if_match)

    @classmethod
    def resume(cls, ref: str, *, if_match: str | None = None) -> Self:
        return cls._of("resume", ref, if_match)

    @classmethod
    def cancel(cls, ref: str, *, if_match: str | None = None) -> Self:
        return cls._of("cancel", ref, if_match)

    @classmethod
    def delete(cls, ref: str, *, if_match: str | None = None) -> Self:
        return cls._of("delete", ref, if_match)

    @classmethod
    def _of(cls, op: str, ref: str, if_match: str | None, **rest: object) -> Self:
        return cls(ref, wire.encode(wire.present(op=op, ref=ref, if_match=if_match) | rest))


def split(changes: Iterable[Change]) -> Iterator[list[msgspec.Raw]]:
    part: list[msgspec.Raw] = []
    size = 0
    for change in changes:
        if part and (len(part) == MAX_CHANGES or size + len(change.json) > MAX_BYTES):
            yield part
            part, size = [], 0
        part.append(msgspec.Raw(change.json))
        size += len(change.json)
    if part:
        yield part
