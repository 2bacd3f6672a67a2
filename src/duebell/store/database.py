"""The database as the event loop sees it: reads on a few threads, and writes under their locks."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from time import monotonic
from typing import TypeVar
from weakref import WeakValueDictionary

from sqlalchemy import Connection

from duebell.obstacles import Obstacles
from duebell.store.connections.backend import READERS, Backend
from duebell.store.connections.threads import DatabaseThreads
from duebell.store.flushing import flush
from duebell.store.keyring import Keyring
from duebell.store.locks import EVERYTHING, NO_PROJECT, Locks, writing
from duebell.store.queries.activity import Tally
from duebell.store.queries.installation import Moment, read_moment
from duebell.store.transaction import Transaction
from duebell.store.write_queue import Write, WriteQueue
from duebell.timing.instants import Instant
from duebell.timing.zones import Tzdata

T = TypeVar("T")

UNQUEUED_WRITERS = 3  # the worker's two turns, and its lease renewals

_RESTORED = (
    "The database was restored from a backup, so no call is made until `duebell release`. "
    "Cancels, revocations and other changes made after the backup are undone."
)


class Database:
    def __init__(self, backend: Backend, tzdata: Tzdata, public_url: str) -> None:
        self.backend = backend
        self.tzdata = tzdata
        self.public_url = public_url  # where this installation is reached, for the links that writes make
        self.obstacles = Obstacles()
        self.totals: Tally = Counter()  # the activity that this node has committed
        self.on_wake: Callable[[Instant], None] = lambda instant: None  # a local write made work for then
        self.on_clock_move: list[Callable[[], None]] = []
        self.on_revoke: Callable[[], None] = lambda: None  # a local write removed keys
        self.client_wrote_at = -math.inf  # by this node's timer: the latest change to schedules
        self._readers = DatabaseThreads("read", READERS - 1)
        self._reader_shares: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._prompt_reader = DatabaseThreads("prompt-read", 1)
        self._writers = DatabaseThreads("write", backend.writers)
        self._queue = WriteQueue(self.write_at_once, max(1, backend.writers - UNQUEUED_WRITERS))
        self._written = asyncio.Event()
        self._checked: Moment | None = None

    @property
    def keyring(self) -> Keyring:
        assert self.backend.keyring is not None
        return self.backend.keyring

    async def read(self, query: Callable[[Connection], T]) -> T:
        return await self._readers.run(partial(self._read, query))

    async def read_for(self, project_id: str, query: Callable[[Connection], T], most_seconds: float) -> T:
        """A client's read. One project never has all the readers."""
        async with self._reader_shares.setdefault(project_id, asyncio.Semaphore(READERS - 2)):
            return await self._readers.run(partial(self._read, query, most_seconds))

    async def read_promptly(self, query: Callable[[Connection], T]) -> T:
        """For the short reads that calls and health checks depend on, which no client's query may delay."""
        return await self._prompt_reader.run(partial(self._read, query))

    async def write(self, change: Callable[[Transaction], T], *project_ids: str) -> T:
        """A transaction of its own, which holds the first project and those of the others that are free."""
        locks = Locks.of(project_ids or [NO_PROJECT])
        result: T = await self._queue.submit(Write(change, locks.wait_for or NO_PROJECT, locks))
        return result

    async def write_exclusively(self, change: Callable[[Transaction], T]) -> T:
        """It stops every other write on every node, so it is for rare changes that concern all projects."""
        result: T = await self._queue.submit(Write(change, NO_PROJECT, EVERYTHING))
        return result

    async def write_grouped(
        self, change: Callable[[Transaction], T], project_id: str, refs: Sequence[str], receipt_id: str | None
    ) -> T:
        """Share a commit with other waiting changes, whose schedules and receipts are loaded together.

        The change may touch only records that the transaction tracks, and must refuse before it changes any.
        """
        self.client_wrote_at = monotonic()
        result: T = await self._queue.submit(Write(change, project_id, None, refs, receipt_id))
        return result

    async def write_at_once(
        self, change: Callable[[Transaction], T], locks: Locks, queued_at: float | None = None
    ) -> T:
        """For turns and lease renewals, which wait in no project's line."""
        result, transaction = await self._writers.run(partial(self._write, change, locks), queued_at)
        self.totals.update(transaction.tally)
        if transaction.first_wake is not None:
            self.on_wake(transaction.first_wake)
        self._written.set()
        self._written = asyncio.Event()
        return result

    def check_installation(self, moment: Moment) -> bool:
        """Whether the database's state lets this node make calls. If not, that is noted as an obstacle."""
        self._checked = moment
        own, in_force = self.tzdata.version, moment.tzdata_version
        why = f"The database is on tzdata {in_force}, not {own}. Restart this node with that release."
        self.obstacles.note("tzdata release", None if own == in_force else why)
        # It stays ready, since the operator needs the API in order to put things right and release it.
        self.obstacles.note("restored database", _RESTORED if moment.is_restored else None, stays_ready=True)
        return own == in_force and not moment.is_restored

    async def recent_moment(self, seconds: float) -> Moment:
        """Spares an idle node a read, if another has just been checked. None is given twice."""
        moment, self._checked = self._checked, None
        if moment and monotonic() - moment.asked_at < seconds:
            return moment
        return await self.read_promptly(read_moment)

    def note_clock_move(self) -> None:
        for listener in self.on_clock_move:
            listener()

    def rehearsal(self, connection: Connection, project_ids: list[str] | None) -> Transaction:
        """A transaction on a reader's connection, whose changes are never written."""
        return Transaction(connection, self.tzdata, self.public_url, project_ids)

    def next_write(self) -> asyncio.Event:
        """Set when this node next commits a write."""
        return self._written

    def close(self) -> None:
        for threads in (self._readers, self._prompt_reader, self._writers):
            threads.close()
        self.backend.close()

    def _read(self, query: Callable[[Connection], T], most_seconds: float | None = None) -> T:
        with self.backend.reading(most_seconds) as connection:
            return query(connection)

    def _write(self, change: Callable[[Transaction], T], locks: Locks) -> tuple[T, Transaction]:
        with writing(self.backend, locks) as (connection, project_ids):
            transaction = Transaction(connection, self.tzdata, self.public_url, project_ids)
            result = change(transaction)
            flush(transaction)
        return result, transaction
