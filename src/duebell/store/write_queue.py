"""Writes wait in a line for each project, and the projects take turns. Small writes share a commit."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import Any

from duebell.rules.refusals import Refusal
from duebell.store.errors import Unavailable
from duebell.store.locks import Locks
from duebell.store.transaction import Transaction

GROUP_SIZE = 250
# Passes of the event loop in which busy clients get their answers and send their next changes. Without this
# pause they split into two groups that take turns, and pay for twice the commits.
GATHERING_PASSES = 4
# Writers that may wait for a lock. The others only try for theirs, so a frozen node cannot hold them all up.
MOST_WAITING = 2
NEXT_TRY_SECONDS = 0.005

Change = Callable[[Transaction], Any]


class _LockTakenError(Exception):
    pass


@dataclass(slots=True)
class Write:
    change: Change
    project_id: str
    locks: Locks | None = None  # for a transaction of its own
    refs: Sequence[str] = ()
    receipt_id: str | None = None
    future: asyncio.Future[Any] = field(default_factory=asyncio.Future)
    queued_at: float = field(default_factory=monotonic)

    @property
    def size(self) -> int:
        return GROUP_SIZE if self.locks else len(self.refs) or 1


class WriteQueue:
    def __init__(self, commit: Callable[[Change, Locks, float], Awaitable[Any]], most_at_once: int) -> None:
        """With one writer, projects share commits. With more, each commit holds just one project's lock."""
        self._commit = commit
        self._most_at_once = most_at_once
        self._lines: dict[str, deque[Write]] = {}  # by project
        self._ready: deque[str] = deque()  # the projects that have writes waiting and none in progress
        self._writers: set[asyncio.Task[None]] = set()
        self._waiting = 0

    def submit(self, write: Write) -> asyncio.Future[Any]:
        if write.project_id not in self._lines:
            self._lines[write.project_id] = deque()
            self._ready.append(write.project_id)
            self._writers = {task for task in self._writers if not task.done()}
            if len(self._writers) < self._most_at_once:
                self._writers.add(asyncio.create_task(self._serve()))
        self._lines[write.project_id].append(write)
        return write.future

    async def _serve(self) -> None:
        while self._ready:
            project_ids, taken = self._take()
            if group := [write for write in taken if not write.future.cancelled()]:
                await self._write_or_put_back(group)
            if len(group) > 1:
                for _ in range(GATHERING_PASSES):
                    await asyncio.sleep(0)
            for project_id in project_ids:
                if self._lines[project_id]:
                    self._ready.append(project_id)
                else:
                    del self._lines[project_id]

    def _take(self) -> tuple[list[str], list[Write]]:
        """A write that does not fit waits for the next commit, so a small one never waits for it twice."""
        project_ids: list[str] = []
        group: list[Write] = []
        room = GROUP_SIZE
        while self._ready and (not group or self._most_at_once == 1):
            line = self._lines[self._ready[0]]
            if group and line[0].size > room:
                break
            project_ids.append(self._ready.popleft())
            while line and (not group or line[0].size <= room):
                room -= line[0].size
                group.append(line.popleft())
        return project_ids, group

    async def _write_or_put_back(self, group: list[Write]) -> None:
        may_wait = self._waiting < MOST_WAITING
        self._waiting += may_wait
        try:
            await self._write(group, may_wait)
        except _LockTakenError:
            self._lines[group[0].project_id].extendleft(reversed(group))
            await asyncio.sleep(NEXT_TRY_SECONDS)
        finally:
            self._waiting -= may_wait

    async def _write(self, group: list[Write], may_wait: bool = True) -> None:
        first = group[0]
        change = partial(_apply_alone, first) if first.locks else partial(_apply_group, group)
        locks = first.locks or Locks.of([write.project_id for write in group])
        if not may_wait and locks.wait_for is not None:
            change, locks = partial(_apply_if_held, locks.wait_for, change), locks.without_waiting()
        try:
            results = await self._commit(change, locks, group[-1].queued_at)
        except _LockTakenError:
            raise
        except Exception as error:
            if len(group) > 1 and not isinstance(error, Unavailable):
                for write in group:  # so that only the faulty one fails
                    await self._write([write])
                return
            results = [error] * len(group)
        for write, result in zip(group, results, strict=True):
            if write.future.cancelled():
                continue
            if isinstance(result, Exception):
                write.future.set_exception(result)
            else:
                write.future.set_result(result)


def _apply_if_held(project_id: str, change: Change, transaction: Transaction) -> Any:
    if not transaction.holds(project_id):
        raise _LockTakenError
    return change(transaction)


def _apply_alone(write: Write, transaction: Transaction) -> list[Any]:
    return [write.change(transaction)]


def _apply_group(group: list[Write], transaction: Transaction) -> list[Any]:
    refs: defaultdict[str, list[str]] = defaultdict(list)
    for write in group:
        refs[write.project_id] += write.refs
    for project_id, wanted in refs.items():
        transaction.load_refs(project_id, wanted)
    transaction.load_receipts(write.receipt_id for write in group if write.receipt_id)
    results = []
    for write in group:
        try:
            results.append(write.change(transaction))
        except Refusal as refusal:
            results.append(refusal)
    return results
