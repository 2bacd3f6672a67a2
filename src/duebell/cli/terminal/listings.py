"""What every `list` command does with its records."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from duebell.cli.terminal.output import note, print_json, print_table, progress

Record = TypeVar("Record")


def fetch(records: Callable[[int | None], Iterable[Record]], limit: int | None) -> list[Record]:
    """`records` is given how many to ask for: one more than the limit, to learn whether there are more."""
    found = []
    with progress("Reading") as advance:
        for record in records(None if limit is None else limit + 1):
            found.append(record)
            advance(1)
    if limit is not None and len(found) > limit:
        note(f"There are more than these {limit:,}. Raise --limit, or add --all.")
    return found[:limit]


def show(
    records: Sequence[Record], headings: str, row: Callable[[Record], Sequence[object]], as_json: bool
) -> None:
    if as_json:
        print_json(records)
    else:
        print_table(headings.split(", "), map(row, records), if_empty="None found.")
