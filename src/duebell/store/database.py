"""The database as the event loop sees it: reads on a few threads, writes in turn on one."""

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from sqlalchemy import Connection

from duebell.obstacles import Obstacles
from duebell.rules.refusals import Refusal
from duebell.store.connections.backend import READERS, Backend
from duebell.store.connections.threads import DatabaseThreads
from duebell.store.errors import Unavailable
from duebell.store.queries.activity import Tally
from duebell.store.queries.installation import Moment
from duebell.store.transaction import Transaction
from duebell.timing.instants import Instant
from duebell.timing.zones import Tzdata

T = TypeVar("T")

GROUP_SIZE = 500
# Passes of the event loop in which busy clients get their answers and send their next changes. Without this
# pause they split into two groups that take turns, and pay for twice the commits.
GATHERING_PASSES = 4

_RESTORED = (
    "The database was restored from a backup, so no call is made until `duebell release`. "
    "Cancels, revocations and other changes made after the backup are undone."
)


@dataclass(slots=True)
class _Change:
    apply: Callable[[Transaction], Any]
    project_id: str
    refs: Sequence[str]
    receipt_id: str | None
    future: asyncio.Future[Any]


class Database:
    def __init__(self, backend: Backend, tzdata: Tzdata) -> None:
        self.backend = backend
        self.tzdata = tzdata
        self.obstacles = Obstacles()
        self.totals: Tally = Counter()  # the activity that this node has committed
        self.on_wake: Callable[[Instant], None] = lambda instant: None  # a local write made work for then
        self.on_clock_move: Callable[[], None] = lambda: None
        self.on_revoke: Callable[[], None] = lambda: None  # a local write removed keys
        self._readers = DatabaseThreads("read", READERS - 1)
        self._prompt_reader = DatabaseThreads("prompt-read", 1)
        self._writer = DatabaseThreads("write", 1)
        self._changes: deque[_Change] = deque()
        self._written = asyncio.Event()
        self._committer: asyncio.Task[None] | None = None

    async def read(self, query: Callable[[Connection], T]) -> T:
        return await self._readers.run(partial(self._read, query))

    async def read_promptly(self, query: Callable[[Connection], T]) -> T:
        """For the short reads that calls and health checks depend on, which no client's query may delay."""
        return await self._prompt_reader.run(partial(self._read, query))

    async def write(self, change: Callable[[Transaction], T]) -> T:
        result, transaction = await self._writer.run(partial(self._write, change))
        self.totals.update(transaction.tally)
        if transaction.first_wake is not None:
            self.on_wake(transaction.first_wake)
        self._written.set()
        self._written = asyncio.Event()
        return result

    def check_installation(self, moment: Moment) -> bool:
        """Whether the database's state lets this node make calls. If not, that is noted as an obstacle."""
        own, in_force = self.tzdata.version, moment.tzdata_version
        why = f"The database is on tzdata {in_force}, not {own}. Restart this node with that release."
        self.obstacles.note("tzdata release", None if own == in_force else why)
        # It stays ready, since the operator needs the API in order to put things right and release it.
        self.obstacles.note("restored database", _RESTORED if moment.is_restored else None, stays_ready=True)
        return own == in_force and not moment.is_restored

    def next_write(self) -> asyncio.Event:
        """Set when this node next commits a write."""
        return self._written

    async def write_grouped(
        self, change: Callable[[Transaction], T], project_id: str, refs: Sequence[str], receipt_id: str | None
    ) -> T:
        """Share a commit with other waiting changes, whose schedules and receipts are loaded together.

        The change may touch only records that the transaction tracks, and must refuse before it changes any.
        """
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._changes.append(_Change(change, project_id, refs, receipt_id, future))
        if self._committer is None or self._committer.done():
            self._committer = asyncio.create_task(self._commit_groups())
        return await future

    def close(self) -> None:
        for threads in (self._readers, self._prompt_reader, self._writer):
            threads.close()
        self.backend.close()

    def _read(self, query: Callable[[Connection], T]) -> T:
        with self.backend.reading() as connection:
            return query(connection)

    def _write(self, change: Callable[[Transaction], T]) -> tuple[T, Transaction]:
        with self.backend.writing() as connection:
            transaction = Transaction(connection, self.tzdata)
            result = change(transaction)
            transaction.flush()
        return result, transaction

    async def _commit_groups(self) -> None:
        while self._changes:
            group: list[_Change] = []
            size = 0
            while self._changes and size < GROUP_SIZE:
                change = self._changes.popleft()
                if not change.future.cancelled():
                    group.append(change)
                    size += len(change.refs) or 1
            if group:
                await self._commit(group)
            if len(group) > 1:
                for _ in range(GATHERING_PASSES):
                    await asyncio.sleep(0)

    async def _commit(self, group: list[_Change]) -> None:
        results: list[Any]
        try:
            results = await self.write(partial(_apply_group, group))
        except Exception as error:
            if len(group) > 1 and not isinstance(error, Unavailable):
                for change in group:  # so that only the faulty one fails
                    await self._commit([change])
                return
            results = [error] * len(group)
        for change, result in zip(group, results, strict=True):
            if change.future.cancelled():
                continue
            if isinstance(result, Exception):
                change.future.set_exception(result)
            else:
                change.future.set_result(result)


def _apply_group(group: list[_Change], transaction: Transaction) -> list[Any]:
    refs: defaultdict[str, list[str]] = defaultdict(list)
    for change in group:
        refs[change.project_id] += change.refs
    for project_id, wanted in refs.items():
        transaction.load_refs(project_id, wanted)
    transaction.load_receipts(change.receipt_id for change in group if change.receipt_id)
    results = []
    for change in group:
        try:
            results.append(change.apply(transaction))
        except Refusal as refusal:
            results.append(refusal)
    return results
