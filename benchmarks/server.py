"""A real `duebell serve` process, driven through its API."""

import http.client
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args
from urllib.parse import urlencode

import msgspec

from benchmarks.process import running
from benchmarks.stores import Store
from benchmarks.timing import RoundFailed
from duebell.rules.projects import Scope
from tests.support.postgres import free_port

ADMIN_KEY = "benchmark-admin-key-0123456789"
# The only setting that is not a default, where a scenario does not say otherwise.
MAX_CONCURRENCY = 1000


def exchange(
    port: int, method: str, path: str, body: object = None, headers: dict[str, str] | None = None
) -> tuple[int, bytes]:
    """One request. http.client adds far less to a measured latency than httpx does."""
    headers = {"Authorization": f"Bearer {ADMIN_KEY}", "Content-Type": "application/json"} | (headers or {})
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=900)) as connection:
        connection.request(method, path, None if body is None else msgspec.json.encode(body), headers)
        response = connection.getresponse()
        return response.status, response.read()


@dataclass(frozen=True)
class Server:
    store: Store
    port: int
    pid: int
    seconds_to_ready: float
    key: str = ADMIN_KEY

    def request(self, method: str, path: str, body: object = None) -> Any:
        status, answer = exchange(self.port, method, path, body, {"Authorization": f"Bearer {self.key}"})
        if status >= 300:
            raise RoundFailed(f"{method} {path} answered {status}: {answer[:500]!r}")
        return msgspec.json.decode(answer)

    def milliseconds_for(self, method: str, path: str, body: object = None) -> float:
        started = time.perf_counter()
        self.request(method, path, body)
        return 1000 * (time.perf_counter() - started)

    def items(self, path: str, filters: dict[str, str]) -> Iterator[Any]:
        """Every item of a list, over all its pages."""
        query = {**filters, "limit": "1000"}
        while True:
            page = self.request("GET", f"{path}?{urlencode(query)}")
            yield from page["items"]
            if not page["nextCursor"]:
                return
            query["cursor"] = page["nextCursor"]

    def add_endpoint(self, url: str, max_concurrency: int | None = MAX_CONCURRENCY) -> str:
        answer = self.request("POST", "/v1/endpoints", {"url": url, "maxConcurrency": max_concurrency})
        return str(answer["endpoint"]["id"])

    def in_new_project(self, name: str) -> "Server":
        self.request("POST", "/v1/projects", {"name": name})
        key = self.request("POST", "/v1/keys", {"project": name, "scopes": get_args(Scope)})["secret"]
        return replace(self, key=key)

    def peak_resident_megabytes(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


@contextmanager
def serving(store: Store, *flags: str, variables: Mapping[str, str] | None = None) -> Iterator[Server]:
    port = free_port()
    command = [sys.executable, "-m", "duebell", "serve", "--port", str(port), "--data-dir", str(store.folder)]
    command += ["--allow-destination", "127.0.0.0/8", *flags]
    if store.url:
        command += ["--database", store.url]
    env = {name: value for name, value in os.environ.items() if not name.startswith("DUEBELL_")}
    env |= {"DUEBELL_ADMIN_KEY": ADMIN_KEY, **(variables or {})}
    started = time.perf_counter()
    with running(
        command, store.folder.parent / f"duebell-{port}.log", lambda: _is_ready(port), env
    ) as process:
        server = Server(store, port, process.pid, time.perf_counter() - started)
        exchange(port, "POST", "/v1/release")  # a copy of a PostgreSQL store counts as restored
        yield server


def _is_ready(port: int) -> bool:
    try:
        return exchange(port, "GET", "/readyz")[0] == 200
    except ConnectionError:
        return False
