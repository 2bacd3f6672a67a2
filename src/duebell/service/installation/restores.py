"""A database that was restored from a backup makes no call until the operator releases it."""

import logging
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from duebell.service.requests.caller import Caller
from duebell.store.queries import copies
from duebell.store.queries.installation import read_moment
from duebell.store.transaction import Transaction

log = logging.getLogger("duebell.server")


class RestoreStatus(TypedDict):
    callsHeld: Annotated[bool, Field(description="The database was restored, and is not yet released.")]


class ReleaseAnswer(TypedDict):
    released: Annotated[bool, Field(description="False if no calls were held.")]


async def read_status(caller: Caller) -> RestoreStatus:
    caller.require_admin()
    return {"callsHeld": (await caller.read(read_moment)).is_restored}


async def release(caller: Caller) -> ReleaseAnswer:
    caller.require_admin()
    answer = await caller.write(_release)
    if answer["released"]:
        log.info("The restored database is released, and makes calls from now on")
    return answer


def _release(transaction: Transaction) -> ReleaseAnswer:
    if transaction.moment.is_restored:
        copies.release(transaction.connection)
    return {"released": transaction.moment.is_restored}
