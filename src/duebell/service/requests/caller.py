"""Who is asking, and their way into the database."""

import asyncio
import base64
import zlib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple, TypeVar

import msgspec
from sqlalchemy import Connection

from duebell.delivery.guard import AddressGuard
from duebell.rules.projects import ApiKey, Scope
from duebell.rules.refusals import Refusal
from duebell.service.long_jobs.waiting_workers import WaitingWorkers
from duebell.store.database import Database
from duebell.store.errors import OtherSchema, Unavailable
from duebell.store.queries.installation import Moment
from duebell.store.rows.records import Receipt
from duebell.store.sweeping import sweep_slice
from duebell.store.transaction import Transaction
from duebell.timing.instants import DAY
from duebell.timing.zones import Tzdata

T = TypeVar("T")
Item = TypeVar("Item")

TIMEOUT_SECONDS = 20
SWEEP_SECONDS = 5
BATCH_SLICE = 200  # operations in a transaction, which other writes may have to wait for

# Decimals keep every digit of the numbers in a schedule's data.
decode_json = msgspec.json.Decoder(float_hook=Decimal).decode
encode_json = msgspec.json.Encoder(decimal_format="number").encode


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
    guard: AddressGuard  # this node's, to warn of calls that it would refuse
    waiting_workers: WaitingWorkers
    idempotency: Idempotency | None = None

    @property
    def project_id(self) -> str:
        return self.key.project_id

    def may(self, scope: Scope) -> bool:
        return self.key.is_admin or scope in self.key.scopes.split()

    def require(self, scope: Scope) -> None:
        if not self.may(scope):
            raise Refusal("forbidden", f"This key lacks the scope {scope}. Use a key that has it.")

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
            partial(_noting_sweeps, apply), self.project_id, refs, self._receipt_id
        )
        return await self._finish_sweeps(*await refuse_if_unavailable(write))

    async def write_step(self, change: Callable[[Transaction], T]) -> T:
        """One transaction of the work given to `in_steps`. It keeps no receipt."""
        write = self.database.write(partial(_noting_sweeps, change), self.project_id)
        return await self._finish_sweeps(*await refuse_if_unavailable(write))

    async def rehearse(self, change: Callable[[Transaction], T]) -> T:
        """A change to schedules, on a connection that cannot write. It takes no lock and keeps no receipt."""

        def query(connection: Connection) -> T:
            transaction = self.database.rehearsal(connection, [self.project_id])
            refuse_if_overtaken(transaction)
            return change(transaction)

        return await self.read(query)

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
        with suppress(Unavailable, TimeoutError):
            async with asyncio.timeout(SWEEP_SECONDS):
                while unswept:
                    unswept = await self.database.write(partial(sweep_slice, unswept), self.project_id)
        return answer

    def _once(
        self, transaction: Transaction, change: Callable[[Transaction], T], unkept: str | None = None
    ) -> T:
        """Apply the change, unless its Idempotency-Key has an answer already."""
        if self.idempotency is None or self._receipt_id is None:
            return change(transaction)
        earlier: T | None = self._earlier_answer(transaction)
        if earlier is not None:
            return earlier
        answer = change(transaction)
        kept = {**answer, unkept: None} if unkept and isinstance(answer, dict) else answer
        text = base64.b64encode(zlib.compress(encode_json(kept), 1)).decode()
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
        answer = decode_json(zlib.decompress(base64.b64decode(receipt.answer)))
        if not self.may("endpoints:write"):  # another of the project's keys may have made an endpoint
            for each in (answer, *answer.get("results", ())):
                each.pop("secret", None)
        return answer

    @property
    def _receipt_id(self) -> str | None:
        return f"{self.project_id} {self.idempotency.key}" if self.idempotency else None


def _noting_sweeps(
    change: Callable[[Transaction], T], transaction: Transaction
) -> tuple[T, list[str], Transaction]:
    """Gives the answer, and the schedules for which this change, and no other in its commit, wants sweeps."""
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
