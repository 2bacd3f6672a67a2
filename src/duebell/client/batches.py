"""The items of a batch, and their split into requests that the server takes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Self, TypeVar, Unpack

import msgspec

from duebell.client import wire
from duebell.client.definition import Definition
from duebell.client.inputs import EndpointSettings, Instant
from duebell.client.steps import Steps, send

Result = TypeVar("Result")

MAX_CHANGES = 1000
# Under the 1 MiB that nginx, and the gateways built on it, let through unless told otherwise.
MAX_BYTES = 1_000_000


@dataclass(frozen=True, slots=True)
class Change:
    """One change to the schedule with this id or key.

    `file` names the schedules file that asks. Its pause is recorded, and its resume undoes only that.
    """

    ref: str
    json: bytes

    @classmethod
    def create(cls, key: str, *, file: str | None = None, **definition: Unpack[Definition]) -> Self:
        """A key that is in use is `state_conflict`."""
        return cls._of("create", key, None, file, schedule=wire.fields(definition))

    @classmethod
    def put(
        cls,
        ref: str,
        *,
        if_match: str | None = None,
        version: int | None = None,
        **definition: Unpack[Definition],
    ) -> Self:
        return cls._of("put", ref, if_match, version=version, schedule=wire.fields(definition))

    @classmethod
    def pause(
        cls, ref: str, *, if_match: str | None = None, file: str | None = None, until: Instant | None = None
    ) -> Self:
        return cls._of("pause", ref, if_match, file, until=until)

    @classmethod
    def resume(cls, ref: str, *, if_match: str | None = None, file: str | None = None) -> Self:
        return cls._of("resume", ref, if_match, file)

    @classmethod
    def cancel(cls, ref: str, *, if_match: str | None = None, version: int | None = None) -> Self:
        return cls._of("cancel", ref, if_match, version=version)

    @classmethod
    def delete(cls, ref: str, *, if_match: str | None = None, version: int | None = None) -> Self:
        return cls._of("delete", ref, if_match, version=version)

    @classmethod
    def _of(cls, op: str, ref: str, if_match: str | None, file: str | None = None, **rest: object) -> Self:
        return cls(ref, wire.encode(wire.present(op=op, ref=ref, if_match=if_match, file=file, **rest)))


@dataclass(frozen=True, slots=True)
class EndpointChange:
    """One change to an endpoint. `file` names the schedules file that asks, which then owns it."""

    json: bytes

    @classmethod
    def create(
        cls, url: str | None = None, *, file: str | None = None, **settings: Unpack[EndpointSettings]
    ) -> Self:
        endpoint = wire.present(url=url) | wire.fields(settings)
        return cls(wire.encode(wire.present(op="create", file=file, endpoint=endpoint)))

    @classmethod
    def update(
        cls,
        ref: str,
        *,
        file: str | None = None,
        take_over: bool = False,
        url: str | None = None,
        **settings: Unpack[EndpointSettings],
    ) -> Self:
        """Another file's endpoint is `state_conflict`, unless `take_over` is set."""
        endpoint = wire.present(url=url) | wire.fields(settings)
        operation = wire.present(op="update", ref=ref, file=file, take_over=take_over, endpoint=endpoint)
        return cls(wire.encode(operation))


def send_batches(
    path: str,
    shape: type[list[Result]],
    changes: Iterable[Change | EndpointChange],
    on_results: Callable[[list[Result]], object] | None,
    include: str | None = None,
) -> Steps[list[Result]]:
    results, query = [], wire.present(include=include)
    for part in _split(changes):
        answered = yield from send("POST", path, shape, {"operations": part}, query=query, member="results")
        if on_results:
            on_results(answered)
        results += answered
    return results


def _split(changes: Iterable[Change | EndpointChange]) -> Iterator[list[msgspec.Raw]]:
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
