"""What a write locks. Whatever belongs to a project is changed only under that project's lock.

A write waits for one lock at most and only tries for the others, so writes cannot deadlock.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import Connection

from duebell.store.connections.backend import Backend

NO_PROJECT = ""  # its lock is for sign-ins, pruning and whatever else belongs to no project


class Locks(NamedTuple):
    wait_for: str | None = None
    try_for: Callable[[Connection], Sequence[str]] = lambda connection: ()  # in order of preference
    most_taken: int = 0  # of those
    is_exclusive: bool = False

    @staticmethod
    def of(project_ids: Sequence[str]) -> "Locks":
        """The first for certain, and those of the others that are free."""
        first, *others = dict.fromkeys(project_ids)
        return Locks(first, lambda connection: others, len(others))

    def without_waiting(self) -> "Locks":
        first = [] if self.wait_for is None else [self.wait_for]
        return Locks(
            None, lambda connection: [*first, *self.try_for(connection)], len(first) + self.most_taken
        )


EVERYTHING = Locks(is_exclusive=True)


@contextmanager
def writing(backend: Backend, locks: Locks) -> Iterator[tuple[Connection, list[str] | None]]:
    """A write transaction, and the projects that it holds. None stands for all."""
    if locks.is_exclusive:
        with backend.writing() as connection:
            yield connection, None
    else:
        with backend.writing_beside_others(locks.wait_for) as connection:
            held = backend.try_locks(connection, locks.try_for(connection), locks.most_taken)
            yield connection, held if locks.wait_for is None else [locks.wait_for, *held]
