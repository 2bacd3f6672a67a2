"""What bulk actions share. Each works in bounded steps, and is safe to repeat."""

from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Annotated

from pydantic import BeforeValidator, StringConstraints
from sqlalchemy import Connection
from typing_extensions import TypedDict

from duebell.definition.models import NO_NUL
from duebell.service.endpoints.lookup import find_endpoint
from duebell.service.requests.caller import Caller
from duebell.store.listings.occurrences import OccurrenceFilter, occurrence_page
from duebell.store.listings.ranges import Found, Listed, Position

STEP = 200


def _listed(value: object) -> object:
    listed = [] if value is None else [value] if isinstance(value, str) else value
    if isinstance(listed, list) and any(
        isinstance(each, str) and not each.strip(", \t\r\n") for each in listed
    ):
        raise ValueError("This is blank. Give a value, or leave the filter out.")
    return listed


# Never empty: an unset variable in a script must not widen what is acted on.
Narrowing = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200), NO_NUL]
ONE_OR_MORE = BeforeValidator(_listed)


class BulkAnswer(TypedDict):
    count: int
    dryRun: bool


async def pages(
    caller: Caller, page: Callable[..., Found[Listed, Position]], position: Callable[[Listed], Position]
) -> AsyncIterator[list[Listed]]:
    after = None
    while True:
        found, after = await caller.read(partial(page, after=after, limit=STEP))
        if found:
            after = after or position(found[-1])
            yield found
        if after is None:
            return


def known_endpoint_id(caller: Caller, ref: str | None, connection: Connection) -> str | None:
    """A mistyped ref must not read as nothing to do. A deleted endpoint is known while its history lasts."""
    history = OccurrenceFilter(caller.project_id, endpoint_id=ref)
    if ref is None or occurrence_page(connection, history, None, 1).records:
        return ref
    return find_endpoint(connection, caller, ref).id
