"""GET /v1/backup: the whole SQLite database, as one consistent file."""

import asyncio
import os
from collections.abc import AsyncIterator
from typing import BinaryIO

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from duebell.rules.refusals import Refusal
from duebell.service.requests.caller import Caller
from duebell.store.errors import Unavailable
from duebell.store.transfer.snapshot import snapshot

CHUNK_BYTES = 256 * 1024


async def download_backup(request: Request, caller: Caller) -> Response:
    caller.require_admin()
    file = caller.database.backend.file
    if file is None:
        raise Refusal(
            "state_conflict",
            "This server keeps its data in PostgreSQL. Back it up with pg_dump, or your provider's backups.",
        )
    try:
        copy = await asyncio.to_thread(snapshot, file)
    except Unavailable as error:
        raise Refusal(
            "unavailable", f"The copy failed: {error}. It needs as much free space as the database takes."
        ) from None
    headers = {"Content-Length": str(os.fstat(copy.fileno()).st_size), "Cache-Control": "no-store"}
    return StreamingResponse(_chunks(copy), headers=headers, media_type="application/vnd.sqlite3")


async def _chunks(copy: BinaryIO) -> AsyncIterator[bytes]:
    with copy:
        while chunk := await asyncio.to_thread(copy.read, CHUNK_BYTES):
            yield chunk
