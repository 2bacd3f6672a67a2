"""Every page of the dashboard on a crowded store with a long history, and calls made while it is open."""

import itertools
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import partial
from statistics import median
from threading import Event

import httpx

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import confirmed_calls, load_one_shots, one_shot_rush
from benchmarks.crowd import LARGE, TENANT_WITH_OWN_ENDPOINT, Crowd
from benchmarks.history import add_history
from benchmarks.loader import load
from benchmarks.report import Baseline, Row, Target
from benchmarks.scenarios.rush import CALLS as RUSH_CALLS
from benchmarks.scenarios.trickle import CALLS as TRICKLE_CALLS
from benchmarks.scenarios.trickle import INTERVAL_MS, p99_lateness
from benchmarks.server import ADMIN_KEY, Server, serving
from benchmarks.stores import Store
from benchmarks.timing import RoundFailed, now_ms, rfc3339, sleep_until, to_datetime
from duebell.dashboard.cookies import BROWSER_COOKIE
from duebell.dashboard.posted_forms import form_token
from duebell.timing.instants import HOUR, SECOND

PAST_OCCURRENCES = 1_000_000
RUNS_EACH = 1000
# The crowd never comes due, so these give the forecast its work.
COMING = 100_000
REQUESTS = 10
# Ten times as often as a browser refreshes.
REFRESH_SECONDS = 1
LOADING_MS = 2 * SECOND

# By name: the path, and text that an empty or refused page would lack.
PAGES = {
    "overview": ("/", "Needs attention"),
    "schedules": ("/schedules", 'class="strip"'),
    # New schedules push those with history off the plain list's first page, but not off this one's.
    "schedules with history": ("/schedules?endpoint={endpoint}", 'class="strip"'),
    "schedules by key": ("/schedules?keyPrefix=tenant-2", "Next page"),
    "schedules by label": ("/schedules?label=tenant=2", "Next page"),
    "schedules by status": ("/schedules?status=paused", "Next page"),
    "schedules by endpoint": ("/schedules?endpoint={rare_endpoint}", "Next page"),
    "schedules by key and status": ("/schedules?keyPrefix=tenant-&status=paused", "Next page"),
    "schedule": ("/schedules/{schedule}", "Older"),
    "new schedule": ("/new-schedule", "Create schedule"),
    "edit schedule": ("/schedules/{schedule}/edit", "Save changes"),
    "occurrence": ("/occurrences/{occurrence}", "answered 500"),
    "failures": ("/failures", "Older"),
    "failures, filtered": ("/failures?endpoint={endpoint}&within=week", "answered 500"),
    "endpoints": ("/endpoints", "Open calls"),
    "endpoint": ("/endpoints/{endpoint}", "The receiver answered"),
    "edit endpoint": ("/endpoints/{endpoint}/edit", "Save changes"),
    "keys": ("/keys", "The admin key"),
    "projects": ("/projects", "New project"),
}


class Viewer:
    """A signed-in browser."""

    def __init__(self, server: Server, crowd: Crowd) -> None:
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{server.port}", timeout=60, trust_env=False)
        self.http.get("/sign-in")
        self.http.post(
            "/sign-in", data={"key": ADMIN_KEY, "token": form_token(self.http.cookies[BROWSER_COOKIE])}
        )
        [failure] = server.request("GET", "/v1/occurrences?state=terminal_failed&limit=1")["items"]
        self._ids = {
            "occurrence": failure["id"],
            "schedule": failure["schedule"],
            "endpoint": failure["endpoint"],
            "rare_endpoint": crowd.endpoint_of(server, TENANT_WITH_OWN_ENDPOINT),
        }

    def milliseconds_for(self, page: str) -> float:
        path, expected = PAGES[page]
        started = time.perf_counter()
        response = self.http.get(path.format(**self._ids))
        milliseconds = 1000 * (time.perf_counter() - started)
        if response.status_code != 200 or expected not in response.text:
            raise RoundFailed(f"the {page} page answered {response.status_code}, without {expected!r}")
        return milliseconds

    @contextmanager
    def watching(self) -> Iterator[None]:
        done = Event()

        def refresh() -> None:
            for page in itertools.cycle(("overview", "schedules with history", "failures")):
                self.milliseconds_for(page)
                # Out of step with the trickle, so that pages meet calls at every phase.
                if done.wait(REFRESH_SECONDS - INTERVAL_MS / SECOND / 3):
                    return

        with ThreadPoolExecutor(1) as thread:
            refreshing = thread.submit(refresh)
            try:
                yield
            finally:
                done.set()
                refreshing.result()


def _add_coming(bench: Bench, server: Server) -> list[str]:
    """Daily crons that are half a day away. Gives the ids of the newest schedules, which lists show first."""
    endpoint, hour = server.add_endpoint(bench.sink.route().url), to_datetime(now_ms() + 12 * HOUR).hour
    load(
        server,
        bench.scaled(COMING),
        lambda n: (
            f"coming:{n}",
            {"cron": f"{n % 60} {(hour + n // 60 % 6) % 24} * * *", "endpoint": endpoint},
        ),
    )
    newest = itertools.islice(server.items("/v1/schedules", {}), _past(bench) // RUNS_EACH)
    return [each["id"] for each in newest]


def _trickle_lateness(bench: Bench, server: Server) -> float:
    count, route = max(10, bench.scaled(TRICKLE_CALLS)), bench.sink.route()
    endpoint, first_ms = server.add_endpoint(route.url), now_ms() + LOADING_MS
    instants = range(first_ms, first_ms + count * INTERVAL_MS, INTERVAL_MS)
    load_one_shots(server, uuid.uuid4().hex[:8], [endpoint], instants)
    if now_ms() >= first_ms:
        raise RoundFailed("loading overran the first call")
    sleep_until(instants.stop)
    calls = confirmed_calls(server, route, count, {"from": rfc3339(first_ms), "endpoint": endpoint})
    return p99_lateness([call.lateness_ms for call in calls.values()])


def _rush_rate(bench: Bench, server: Server) -> float:
    route, pace = bench.sink.route(), bench.paces[f"dashboard/{server.store.database}"]
    endpoints = [server.add_endpoint(route.url)]
    return one_shot_rush(server, route, endpoints, bench.scaled(RUSH_CALLS), pace).calls_per_second


def _time_pages(bench: Bench, server: Server, viewer: Viewer) -> None:
    """A page's first request after a start compiles its templates and queries, so it is told apart."""
    times = {page: [viewer.milliseconds_for(page) for _ in range(REQUESTS)] for page in PAGES}
    for page, milliseconds in times.items():
        bench.results.record(f"{page} page", server.store.database, median(milliseconds))
    bench.results.record("first page", server.store.database, max(each[0] for each in times.values()))
    bench.results.record("slowest page", server.store.database, max(max(each[1:]) for each in times.values()))


def _run(bench: Bench, crowd: Crowd, store: Store) -> None:
    with serving(store) as server:
        newest = _add_coming(bench, server)
    add_history(store, newest, RUNS_EACH)
    # Pages come first, since the calls below would push the schedules with history off the first page.
    for _ in range(bench.rounds):
        with serving(store) as server:
            viewer = Viewer(server, crowd)
            _time_pages(bench, server, viewer)
    with serving(store) as server:
        viewer = Viewer(server, crowd)
        for _, (name, watching) in itertools.product(
            range(bench.rounds), (("closed", nullcontext), ("open", viewer.watching))
        ):
            with watching():
                lateness, rate = _trickle_lateness(bench, server), _rush_rate(bench, server)
            bench.results.record(f"trickle, dashboard {name}", store.database, lateness)
            bench.results.record(f"rush, dashboard {name}", store.database, rate)


def _past(bench: Bench) -> int:
    return max(10, bench.scaled(PAST_OCCURRENCES // RUNS_EACH)) * RUNS_EACH


def turns(bench: Bench) -> list[Turn]:
    crowd = Crowd.scaled(bench, LARGE)
    return [
        Turn(f"dashboard/{database}", partial(_run, bench, crowd, crowd.store(bench, database)))
        for database in bench.databases
    ]


def rows(bench: Bench) -> list[Row]:
    stored = f"{Crowd.scaled(bench, LARGE).size:,} schedules and {_past(bench):,} past occurrences"
    quick = Target("under", 200)
    return [
        Row(f"the slowest repeat of any page, with {stored}", "slowest page", "ms", target=quick),
        Row("the slowest first request for a page after a start", "first page", "ms", target=quick),
        *(Row(f"page: {page}", f"{page} page", "ms", target=quick) for page in PAGES),
        Row(
            "p99 lateness at ten calls a second with the dashboard open",
            "trickle, dashboard open",
            "ms",
            target=Target("under", 50),
        ),
        Row("the same with it closed", "trickle, dashboard closed", "ms"),
        Row(
            "the rush with the dashboard open",
            "rush, dashboard open",
            "calls/s",
            Baseline("closed", "rush, dashboard closed"),
            Target("at least", 0.9),
        ),
    ]


DASHBOARD = Scenario(rows, turns, long=True, once=True)
