"""The receiver and the workers, and their own log."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from random import Random
from typing import NamedTuple

import httptools
import msgspec

from duebell.timing.instants import parse_instant
from tests.chaos.routes import PROJECTS, ROUTES
from tests.chaos.sender import Sender, seconds_until_tick

# A frozen node wakes while its successor's attempts are still open, when it could do the most harm.
SLOW_REPEAT_SECONDS = 4.0
# Of first attempts. A hasty job reports before it answers 202.
MANNERS = {"plain": 66, "beats": 15, "hasty": 10, "fails": 6, "dies": 3}
CLAIM = {"max": 10, "waitSeconds": 2}

Headers = dict[str, str]
Answer = Callable[[int], None]


class Arrival(NamedTuple):
    path: str
    key: str
    planned_for: int  # Unix milliseconds
    webhook_id: str
    attempt: int
    began: float  # Unix seconds
    ended: float  # just before the answer or the report, so the node's own attempt is always the longer
    result: str | None = "succeeded"  # None if the job died
    was_taken: bool | None = None  # what the node said to its report, if it sent one


class Witness:
    def __init__(self, seed: int, sender: Sender, jobs_may_die: bool) -> None:
        self.arrivals: list[Arrival] = []
        self.tasks = asyncio.TaskGroup()  # to be entered before the first call
        self.slow_callers: set[tuple[str, int]] = set()  # the address of each open call to /slow
        self._seed = seed
        self._manners = MANNERS if jobs_may_die else MANNERS | {"dies": 0}
        self._sender = sender

    def listen(self) -> Awaitable[asyncio.Server]:
        loop = asyncio.get_running_loop()
        return loop.create_server(
            lambda: _Connection(self._take, self.slow_callers), "127.0.0.1", 0, backlog=1024
        )

    async def pull(self, lane: int, path: str, endpoint: str, key: str) -> None:
        """Until it is cancelled."""
        address = f"/v1/endpoints/{endpoint}/claim"
        while True:
            status, answer = await self._sender.send(lane, "POST", address, CLAIM, key, CLAIM["waitSeconds"])
            assert status == 200, answer
            for call in answer["calls"]:
                self._take(path, call["headers"], call["body"], lambda status: None)
            await asyncio.sleep(ROUTES[path].work_seconds)

    def _take(self, path: str, headers: Headers, body: bytes | str, answer: Answer) -> None:
        began, envelope, route = time.time(), msgspec.json.decode(body), ROUTES[path]
        planned_for = parse_instant(envelope["occurrence"]["plannedFor"], "plannedFor")
        id, attempt = headers["webhook-id"], int(headers["duebell-attempt"])
        call = Arrival(path, envelope["schedule"]["key"], planned_for, id, attempt, began, began)
        if route.completion != "response":
            self.tasks.create_task(self._run_job(call, headers["duebell-report-url"], answer))
            return
        seconds = SLOW_REPEAT_SECONDS if attempt > 1 and path == "/slow" else route.work_seconds
        asyncio.get_running_loop().call_later(seconds, self._finish, call, answer)

    def _finish(self, call: Arrival, answer: Answer) -> None:
        self.arrivals.append(call._replace(ended=time.time()))
        answer(200)

    async def _run_job(self, call: Arrival, report_url: str, answer: Answer) -> None:
        random, path = Random(f"{self._seed} {call.key}"), report_url[report_url.index("/v1/") :]
        [manner] = random.choices(list(self._manners), list(self._manners.values()))
        manner = manner if call.attempt == 1 else "plain"
        lane = PROJECTS.index(ROUTES[call.path].project)

        async def report(status: str) -> bool:
            await asyncio.sleep(seconds_until_tick(time.time()))
            code, said = await self._sender.send(lane, "POST", path, {"status": status})
            assert code in (200, 404, 409), said
            return code == 200

        if manner != "hasty":
            answer(202)
            await asyncio.sleep(ROUTES[call.path].work_seconds)
        call = call._replace(
            ended=time.time(), result={"fails": "failed", "dies": None}.get(manner, "succeeded")
        )
        if manner == "beats":
            await report("running")
        self.arrivals.append(call._replace(was_taken=call.result and await report(call.result)))
        if manner == "hasty":
            answer(202)


class _Connection(asyncio.Protocol):
    """A server with a thread or a task for each call would take more processor time than the nodes do."""

    def __init__(self, take: Callable[[str, Headers, bytes, Answer], None], slow_callers: set) -> None:
        self._take = take
        self._slow_callers = slow_callers
        self._parser = httptools.HttpRequestParser(self)

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._caller = transport.get_extra_info("peername")

    def data_received(self, data: bytes) -> None:
        self._parser.feed_data(data)

    def on_message_begin(self) -> None:
        self._path, self._headers, self._body = "", {}, b""

    def on_url(self, part: bytes) -> None:
        self._path += part.decode()

    def on_header(self, name: bytes, value: bytes) -> None:
        self._headers[name.decode().lower()] = value.decode()

    def on_body(self, part: bytes) -> None:
        self._body += part

    def on_message_complete(self) -> None:
        if self._path == "/slow":
            self._slow_callers.add(self._caller)
        self._take(self._path, self._headers, self._body, self._answer)

    def _answer(self, status: int) -> None:
        self._slow_callers.discard(self._caller)
        if not self._transport.is_closing():
            self._transport.write(b"HTTP/1.1 %d OK\r\nContent-Length: 0\r\n\r\n" % status)
