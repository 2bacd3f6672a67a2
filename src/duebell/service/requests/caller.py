"""Who is asking, and their way into the database."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection

from duebell.delivery.guard import AddressGuard
from duebell.rules.events import Actor, ActorType
from duebell.rules.projects import ApiKey, Project, Scope
from duebell.rules.refusals import Refusal
from duebell.service.long_jobs.waiting_workers import WaitingWorkers
from duebell.service.requests.receipts import kept_answer, repeated_answer
from duebell.store.database import Database
from duebell.store.errors import OtherSchema, Unavailable
from duebell.store.queries.installation import Moment
from duebell.store.rows.records import Receipt
from duebell.store.sweeping import sweep_slice
from duebell.store.transaction import Transaction
from duebell.timing.instants import DAY
from duebell.timing.zones import Tzdata
from duebell.tracing import current_traceparent

T = TypeVar("T")
Item = TypeVar("Item")

TIMEOUT_SECONDS = 20
SWEEP_SECONDS = 5
ERASING_SECONDS = 3600  # a delete answers once its history has gone
BATCH_SLICE = 200  # operations in a transaction, which other writes may have to wait for


class Idempotency(NamedTuple):
    key: str
    request_hash: str


def not_found(noun: str) -> Refusal:
    return Refusal(
        "not_found", f"There is no such {noun} in this project. Check the id, and which key you use."
    )


def refuse_if_overtaken(transaction: Transaction) -> None:
    refuse_other_tzdata(transaction.context.tzdata, transaction.moment)


def refuse_other_tzdata(tzdata: Tzdata, moment: Moment) -> None:
    """This node would work out times that the others do not keep."""
    if tzdata.version != moment.tzdata_version:
        raise Refusal(
            "unavailable",
            f"This node has tzdata {tzdata.version}, but the database is on "
            f"{moment.tzdata_version}. Use another node, or restart this one with that release.",
        )


@dataclass(slots=True)
class Caller:
    database: Database
    key: ApiKey
    project: Project  # the key's own, or one that the admin has entered; up to a second old
    guard: AddressGuard  # this node's for the project, to warn of calls that it would refuse
    waiting_workers: WaitingWorkers
    idempotency: Idempotency | None = None
    via: ActorType = "key"
    traceparent: str | None = field(default_factory=current_traceparent)

    @property
    def project_id(self) -> str:
        return self.project.id

    def may(self, scope: Scope) -> bool:
        if self.key.is_admin:
            return True
        return scope in self.key.scopes.split() and (scope.endswith(":read") or not self.project.suspended)

    def require(self, scope: Scope) -> None:
        if scope == "endpoints:claim":  # a claim takes the calls of any schedule
            self.require_whole_project()
        if self.may(scope):
            return
        if scope in self.key.scopes.split():
            raise Refusal("forbidden", "This project is suspended, so its keys only read. Ask the admin.")
        raise Refusal("forbidden", f"This key lacks the scope {scope}. Use a key that has it.")

    def sees(self, key: str | None) -> bool:
        """Whether a schedule with this key exists, as far as the caller can tell."""
        return (key or "").startswith(self.key.key_prefix or "")

    def narrowed(self, key_prefix: str | None) -> str | None:
        """A filter's prefix, within the key's own. One outside it matches nothing, as no key has a space."""
        own = self.key.key_prefix
        if own is None or (key_prefix or "").startswith(own):
            return key_prefix
        return own if own.startswith(key_prefix or "") else " "

    def require_whole_project(self) -> None:
        if self.key.key_prefix:
            raise Refusal("forbidden", "This concerns the whole project, so use a key with no keyPrefix.")

    def require_admin(self) -> None:
        if not self.key.is_admin:
            raise Refusal("forbidden", "Only the admin key may do this. Use that key.")

    async def read(self, query: Callable[[Connection], T], timeout: float = TIMEOUT_SECONDS) -> T:
        return await refuse_if_unavailable(self.database.read_for(self.project_id, query, timeout), timeout)

    async def write(self, change: Callable[[Transaction], T], unkept: str | None = None) -> T:
        """A transaction of its own. The answer's field `unkept` is not stored for a repeat."""
        return await self.write_step(lambda transaction: self._once(transaction, change, unkept))

    async def write_exclusively(self, change: Callable[[Transaction], T]) -> T:
        """For a change to another project than the caller's."""
        return await refuse_if_unavailable(
            self.database.write_exclusively(lambda transaction: self._once(transaction, change))
        )

    async def write_schedules(self, change: Callable[[Transaction], T], refs: Sequence[str]) -> T:
        """A change to the schedules with these ids or keys, which shares its commit with others."""

        def apply(transaction: Transaction) -> T:
            refuse_if_overtaken(transaction)
            return self._once(transaction, change)

        write = self.database.write_grouped(
            partial(self._noting_sweeps, apply), self.project_id, refs, self._receipt_id
        )
        return await self._finish_sweeps(*await refuse_if_unavailable(write))

    async def write_step(self, change: Callable[[Transaction], T]) -> T:
        """One transaction of the work given to `in_steps`. It keeps no receipt."""
        write = self.database.write(partial(self._noting_sweeps, change), self.project_id)
        return await self._finish_sweeps(*await refuse_if_unavailable(write))

    async def rehearse(self, change: Callable[[Transaction], T]) -> T:
        """A change to schedules, on a connection that cannot write. It takes no lock and keeps no receipt."""

        def query(transaction: Transaction) -> T:
            refuse_if_overtaken(transaction)
            self._sign(transaction)
            return change(transaction)

        return await self.look(query)

    async def look(self, query: Callable[[Transaction], T]) -> T:
        """A read that needs what rules need: the time, calendars and the project."""
        return await self.read(
            lambda connection: query(self.database.rehearsal(connection, [self.project_id]))
        )

    async def in_slices(
        self, operations: list[Item], apply: Callable[["Caller", list[Item]], Awaitable[Any]]
    ) -> list[Any]:
        """A batch. `apply` writes one slice and answers `results`; each slice takes effect once."""
        results: list[Any] = []
        caller = self
        while part := operations[len(results) : len(results) + BATCH_SLICE]:
            results += (await apply(caller, part))["results"]
            if once := self.idempotency:  # no client can send a key with a line end
                caller = replace(self, idempotency=once._replace(key=f"{once.key}\n{len(results)}"))
        return results

    async def in_steps(self, work: Callable[[], Awaitable[T]]) -> T:
        """Work of many transactions that is safe to repeat. Its Idempotency-Key is recorded at the end."""
        if self.idempotency is None:
            return await work()
        earlier: T | None = await self.write_step(self._earlier_answer)
        if earlier is not None:
            return earlier
        answer = await work()
        return await self.write(lambda _: answer)

    async def _finish_sweeps(self, answer: T, asked_for: list[str], transaction: Transaction) -> T:
        """The change has been made, so the answer stands. The worker finishes what an outage leaves."""
        unswept = [id for id in asked_for if id in transaction.unswept]
        is_erasing = bool(unswept) and any(each.id in unswept for each in transaction.erased)
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(ERASING_SECONDS if is_erasing else SWEEP_SECONDS):
                while unswept:
                    unswept = await self.database.write(partial(sweep_slice, unswept), self.project_id)
        return answer

    def _sign(self, transaction: Transaction) -> None:
        """Changes share commits, so each says anew who asks."""
        transaction.context.actor = Actor(self.via, self.key.id, self.key.name).text()
        transaction.context.traceparent = self.traceparent

    def _once(
        self, transaction: Transaction, change: Callable[[Transaction], T], unkept: str | None = None
    ) -> T:
        """Apply the change, unless its Idempotency-Key has an answer already."""
        self._sign(transaction)
        if self.idempotency is None or self._receipt_id is None:
            return change(transaction)
        earlier: T | None = self._earlier_answer(transaction)
        if earlier is not None:
            return earlier
        answer = change(transaction)
        kept = {**answer, unkept: None} if unkept and isinstance(answer, dict) else answer
        text = kept_answer(kept)
        expires_at = transaction.moment.real_now + DAY
        transaction.add_receipt(Receipt(self._receipt_id, self.idempotency.request_hash, text, expires_at))
        return answer

    def _earlier_answer(self, transaction: Transaction) -> Any:
        receipt = transaction.receipt(self._receipt_id) if self._receipt_id else None
        if receipt is None or self.idempotency is None:
            return None
        if receipt.request_hash != self.idempotency.request_hash:
            raise Refusal(
                "idempotency_mismatch",
                "This Idempotency-Key was used for a different request in the last 24 hours. Use a new one.",
            )
        answer = repeated_answer(transaction, self.project_id, receipt.answer)
        if not self.may("endpoints:write"):  # another of the project's keys may have made an endpoint
            for each in (answer, *answer.get("results", ())):
                each.pop("secret", None)
        return answer

    @property
    def _receipt_id(self) -> str | None:
        if self.idempotency is None:
            return None
        # A key with a prefix must not be given an answer about a schedule outside it.
        owner = f"{self.project_id}/{self.key.key_prefix}" if self.key.key_prefix else self.project_id
        return f"{owner} {self.idempotency.key}"

    def _noting_sweeps(
        self, change: Callable[[Transaction], T], transaction: Transaction
    ) -> tuple[T, list[str], Transaction]:
        """Gives the answer, and the schedules that this change, and no other in its commit, wants swept."""
        self._sign(transaction)
        sweeps = transaction.context.sweeps
        before = len(sweeps)
        return change(transaction), sweeps[before:], transaction


async def refuse_if_unavailable(work: Awaitable[T], seconds: float = TIMEOUT_SECONDS) -> T:
    """Turn a database that is down or silent into a refusal."""
    try:
        async with asyncio.timeout(seconds):
            return await work
    except OtherSchema as error:
        raise Refusal("unavailable", f"This node cannot use the database. {error}") from None
    except (Unavailable, TimeoutError):
        raise Refusal(
            "unavailable",
            "The database is not available. Try again shortly; repeat a write with the same Idempotency-Key.",
        ) from None
