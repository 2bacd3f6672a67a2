"""One node and three, on a PostgreSQL so far away that the link bounds a node, and not the cores."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import load_one_shots, one_shot
from benchmarks.loader import FAR_FUTURE
from benchmarks.process import accepts_connections, running
from benchmarks.report import Baseline, Row, Target
from benchmarks.server import Server, serving
from benchmarks.sink import calls_per_second
from benchmarks.stores import POSTGRESQL, Store
from benchmarks.timing import RoundFailed, now_ms, sleep_until
from tests.support.postgres import free_port

ROUND_TRIP_MS = 40
PROJECTS = 30
CALLS_EACH = 500
CREATING_SECONDS = 8
STARTING_MS_EACH = 7000


@contextmanager
def _far_away(store: Store) -> Iterator[Store]:
    url, port = store.url or "", free_port()
    near = urlsplit(url).port
    command = [sys.executable, "-m", "benchmarks.slow_link", *map(str, (port, near, ROUND_TRIP_MS // 2))]
    with running(command, store.folder.parent / "link.log", partial(accepts_connections, port)):
        yield replace(store, url=url.replace(f":{near}/", f":{port}/"))


def _creates_per_second(nodes: list[Server], key: str, endpoint: str) -> float:
    """One client, which sends each request to the next node, as a load balancer would."""
    started, count = time.perf_counter(), 0
    while time.perf_counter() - started < CREATING_SECONDS:
        node = replace(nodes[(hash(key) + count) % len(nodes)], key=key)
        node.request("POST", "/v1/schedules", one_shot(endpoint, FAR_FUTURE, count))
        count += 1
    return count / (time.perf_counter() - started)


def _nodes(bench: Bench, count: int) -> None:
    route, each = bench.sink.route(), bench.scaled(CALLS_EACH)
    with bench.stores.empty(POSTGRESQL) as store, ExitStack() as stack:
        with serving(store) as near:
            projects = [near.in_new_project(f"team-{number}") for number in range(PROJECTS)]
            endpoints = {project.key: project.add_endpoint(route.url) for project in projects}
            due_ms = bench.paces[POSTGRESQL].due_after_loading(PROJECTS * each) + count * STARTING_MS_EACH
            for project in projects:
                load_one_shots(project, "rush", [endpoints[project.key]], [due_ms] * each)
        far = stack.enter_context(_far_away(store))
        nodes = [stack.enter_context(serving(far)) for _ in range(count)]
        if now_ms() >= due_ms:
            raise RoundFailed("starting overran the due instant")
        sleep_until(due_ms)
        route.wait_for(PROJECTS * each)
        rate = calls_per_second(route.take_arrivals(), due_ms)
        with ThreadPoolExecutor(PROJECTS) as threads:
            creates = sum(threads.map(partial(_creates_per_second, nodes), endpoints, endpoints.values()))
    bench.results.record(f"far calls on {count}", POSTGRESQL, rate)
    bench.results.record(f"far creates on {count}", POSTGRESQL, creates)


def turns(bench: Bench) -> list[Turn]:
    counts = (1, 3) if POSTGRESQL in bench.databases else ()
    return [Turn(f"link/{count}", partial(_nodes, bench, count)) for count in counts]


def rows(_: Bench) -> list[Row]:
    return [
        Row(
            f"{work} of {PROJECTS} projects on three nodes, {ROUND_TRIP_MS} ms from the database",
            f"far {work} on 3",
            f"{work}/s",
            Baseline("one node", f"far {work} on 1"),
            Target("at least", 2.2),
            (POSTGRESQL,),
        )
        for work in ("calls", "creates")
    ]


LINK = Scenario(rows, turns, long=True)
