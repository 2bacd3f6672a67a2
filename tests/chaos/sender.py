"""Repeat a request until a node answers it."""

import asyncio
import time
import uuid

import aiohttp
import msgspec

from tests.chaos.fleet import Fleet

GIVE_UP_SECONDS = 120
TIMEOUT_SECONDS = 3
TICK_SECONDS = 0.2


class Sender:
    """It stays with one node until that one fails it."""

    def __init__(self, fleet: Fleet, http: aiohttp.ClientSession, first_node: int) -> None:
        self._fleet = fleet
        self._http = http
        self._node = first_node

    async def send(
        self, method: str, path: str, body: dict | None, key: str | None = None, wait_seconds: float = 0
    ) -> tuple[int, dict]:
        headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": uuid.uuid4().hex} if key else {}
        data, seconds = body and msgspec.json.encode(body), TIMEOUT_SECONDS
        deadline, failure = time.monotonic() + GIVE_UP_SECONDS, None
        while time.monotonic() < deadline:
            node = self._node
            url = self._fleet.nodes[node % len(self._fleet.nodes)].url + path
            timeout = aiohttp.ClientTimeout(seconds + wait_seconds)
            try:
                async with self._http.request(
                    method, url, data=data, headers=headers, timeout=timeout
                ) as response:
                    content = await response.read()
            except TimeoutError as error:
                failure, seconds = error, seconds + 1  # or repeats would bury nodes that are only slow
            except aiohttp.ClientError as error:
                failure = error
            else:
                if response.status != 503:
                    assert response.status < 500, content
                    return response.status, msgspec.json.decode(content)
                failure = content
            self._node = max(self._node, node + 1)  # once, however many requests that node has failed
            await asyncio.sleep(TICK_SECONDS)
        raise AssertionError(f"no node answered {method} {path} in {GIVE_UP_SECONDS} s: {failure!r}")
