"""An operation as the requests it makes, with no I/O, so that one definition serves both clients."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, BinaryIO, TypeAlias, TypeVar

import msgspec

from duebell.client import wire
from duebell.client.errors import DuebellError
from duebell.client.models import Page

T = TypeVar("T")

PAGE_SIZE = 1000


@dataclass(frozen=True, kw_only=True)
class Request:
    method: str
    path: str
    query: dict[str, Any] = field(default_factory=dict)
    content: bytes | None = None
    if_match: str | None = None
    idempotency_key: str | None = None
    slow: bool = False  # its answer may rightly take minutes, so no timeout applies to it
    extra_seconds: float = 0  # that the server was asked to wait
    into: BinaryIO | None = None  # takes the answer in place of memory


# Yields each request, and is sent the body of its answer.
Steps: TypeAlias = Generator[Request, bytes, T]
# Fetches the page at a cursor.
Pages: TypeAlias = Callable[[str | None], Steps[Page[T]]]


def send(
    method: str, path: str, shape: type[T], body: object = None, *, member: str | None = None, **options: Any
) -> Steps[T]:
    """`member` picks one member of the answer; `options` are fields of Request."""
    content = None if body is None else wire.encode(body)
    answer = yield Request(method=method, path=f"/v1/{path}", content=content, **options)
    if member:
        members = wire.decode(answer, dict[str, msgspec.Raw])
        if member not in members:
            raise DuebellError("bad_response", f"The answer has no {member}. Check the URL.")
        answer = bytes(members[member])
    return wire.decode(answer, shape)


def pages(path: str, shape: type[Page[T]], limit: int | None, **filters: Any) -> Pages[T]:
    """`limit` caps the items over all pages."""
    query = wire.present(**filters)
    left = limit

    def fetch(cursor: str | None) -> Steps[Page[T]]:
        nonlocal left
        size = PAGE_SIZE if left is None else min(left, PAGE_SIZE)
        page = yield from send("GET", path, shape, query=query | wire.present(limit=size, cursor=cursor))
        if left is not None:
            left -= len(page.items)
        return Page(page.items, None) if left == 0 else page

    return fetch
