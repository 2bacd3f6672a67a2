"""Repeat a request until a node answers it."""

import asyncio
import time
import uuid

import aiohttp
import msgspec

from tests.chaos.fleet import SIZE, Fleet

GIVE_UP_SECONDS = 120
TIMEOUT_SECONDS = 3
TICK_SECONDS = 0.2
TURN_SECONDS = 2
SHUN_SECONDS = 10


def seconds_until_tick(after: float, tick_seconds: float = TICK_SECONDS) -> float:
    """Requests that are sent together share a commit, which spares the nodes."""
    return (after // tick_seconds + 1) * tick_seconds - time.time()


class Sender:
    """One lane's requests go to one node. The lanes move round, so every node has some when it is hit."""

    def __init__(self, fleet: Fleet, http: aiohttp.ClientSession) -> None:
        self._fleet = fleet
        self._http = http
        self._shunned_until: dict[str, float] = {}  # by URL

    async def send(
        self, lane: int, method: str, path: str, body: dict | None, key: str | None = None, wait: float = 0
    ) -> tuple[int, dict]:
        headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": uuid.uuid4().hex} if key else {}
        data, seconds = body and msgspec.json.encode(body), TIMEOUT_SECONDS + wait
        deadline, failure = time.monotonic() + GIVE_UP_SECONDS, None
        while time.monotonic() < deadline:
            url, timeout = self._choose(lane), aiohttp.ClientTimeout(seconds)
            request = self._http.request(method, url + path, data=data, headers=headers, timeout=timeout)
            try:
                async with request as response:
                    content = await response.read()
            except TimeoutError as error:
                failure, seconds = error, seconds + 1  # or repeats would bury nodes that are only slow
            except aiohttp.ClientError as error:
                failure = error
            else:
                if response.status != 503:
                    assert response.status < 500, content
                    self._shunned_until.pop(url, None)
                    return response.status, msgspec.json.decode(content)
                failure = content
            self._shunned_until[url] = time.time() + SHUN_SECONDS
            await asyncio.sleep(TICK_SECONDS)
        raise AssertionError(f"no node answered {method} {path} in {GIVE_UP_SECONDS} s: {failure!r}")

    def _choose(self, lane: int) -> str:
        """If all are shunned, the one that failed longest ago."""
        now = time.time()
        urls = (self._fleet.nodes[(lane + int(now / TURN_SECONDS) + step) % SIZE].url for step in range(SIZE))
        return min(urls, key=lambda url: max(now, self._shunned_until.get(url, 0)))
