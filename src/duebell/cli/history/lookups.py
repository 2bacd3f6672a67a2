"""Schedules by the names that people know, where the API has their ids."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from duebell.cli.terminal.wording import name_of

if TYPE_CHECKING:
    from duebell.client import Client


def schedule_id(client: "Client", ref: str | None) -> str | None:
    """Read first, so that a mistyped key is an error and not an empty list."""
    return None if ref is None else client.schedules.read(ref.strip()).schedule.id


def schedule_lookup(client: "Client") -> Callable[[str], tuple[str, str | None]]:
    """Gives a schedule's name and zone, or its id and no zone once it has been deleted."""
    from duebell.client import DuebellError

    @cache
    def describe(id: str) -> tuple[str, str | None]:
        try:
            schedule = client.schedules.read(id).schedule
        except DuebellError as error:
            if error.code != "not_found":
                raise
            return id, None
        return name_of(schedule), schedule.recurrence.time_zone

    return describe
