"""Put every stored secret under the key that writes: to turn encryption on, or to finish a rotation."""

import logging
from functools import partial
from typing import Any

from typing_extensions import TypedDict

from duebell.rules.refusals import Refusal
from duebell.service.requests.caller import Caller, refuse_if_unavailable
from duebell.store.database import Database
from duebell.store.keyring import CLEAR
from duebell.store.queries import encryption
from duebell.store.rows.records import SealedRecords
from duebell.store.transaction import Transaction

log = logging.getLogger("duebell.server")


class EncryptionAnswer(TypedDict):
    """Keys are named by their fingerprints. `unused` are this node's keys that nothing is stored under."""

    writesWith: str | None
    inUse: list[str]
    unused: list[str]


async def read_status(caller: Caller) -> EncryptionAnswer:
    caller.require_admin()
    keyring = caller.database.keyring
    in_use = [each for each in await caller.read(encryption.keys_in_use) if each != CLEAR]
    return {
        "writesWith": next(iter(keyring.fingerprints), None),
        "inUse": in_use,
        "unused": [each for each in keyring.fingerprints if each not in in_use],
    }


async def finish_rotation(caller: Caller) -> EncryptionAnswer:
    caller.require_admin()
    if not caller.database.keyring.fingerprints:
        raise Refusal("state_conflict", "This node has no key. Set DUEBELL_ENCRYPTION_KEY, and restart it.")

    async def run() -> EncryptionAnswer:
        await refuse_if_unavailable(seal_all(caller.database), 3600)
        return await read_status(caller)

    return await caller.in_steps(run)


async def seal_what_is_clear(database: Database) -> None:
    """As a node starts. If it is cut short, the next start does it again."""
    if database.keyring.fingerprints and CLEAR in await database.read(encryption.keys_in_use):
        log.info("Encrypting the stored secrets")
        await seal_all(database)
        database.backend.drop_old_pages()


async def seal_all(database: Database) -> None:
    """Nodes that write under another key are stopped first, or they could do so behind the walk."""
    writes_with = database.keyring.writes_with
    await database.write_exclusively(lambda each: encryption.retire_others(each.connection, writes_with))
    for records in encryption.SEALED_TABLES:
        after: str | None = ""
        while after is not None:
            after = await database.write_exclusively(partial(_seal_slice, records, after))
    await database.write_exclusively(lambda each: encryption.drop_retired(each.connection))


def _seal_slice(records: SealedRecords[Any], after: str, transaction: Transaction) -> str | None:
    return encryption.seal_slice(transaction.connection, records, after)
