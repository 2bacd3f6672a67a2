"""A hung endpoint's backlog on the crowded store: what it does to a healthy endpoint, and to memory.

The backlog is loaded once. The healthy endpoint's calls begin at the instant the backlog comes due, and
consecutive stretches of them are the rounds. The hung receiver answers nothing until they are over. Then the
whole backlog drains, so the peak of memory covers loading it, holding it and delivering it.
"""

from functools import partial

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import confirmed_calls, load_one_shots
from benchmarks.crowd import LARGE, Crowd
from benchmarks.report import Row, Target
from benchmarks.scenarios.trickle import p99_lateness
from benchmarks.server import serving
from benchmarks.stores import Store
from benchmarks.timing import RoundFailed, now_ms, sleep_until

CALLS = 100_000
INTERVAL_MS = 25
# Together the rounds stay inside the 30 s after which Duebell would give up on the hung calls.
HEALTHY_MS = 15_000


def _backlog(bench: Bench, store: Store) -> None:
    database, count = store.database, bench.scaled(CALLS)
    hung_seconds = HEALTHY_MS / 1000 + 1
    hung, healthy = bench.sink.route(hung_seconds), bench.sink.route()
    with serving(store) as server:
        hung_endpoint, healthy_endpoint = server.add_endpoint(hung.url), server.add_endpoint(healthy.url)
        # A second try would find the first backlog in its way, so the lead is longer than usual.
        due_ms = bench.paces[f"crowded/{database}"].due_after_loading(round(1.2 * count) + 3000)
        instants = range(due_ms, due_ms + HEALTHY_MS, INTERVAL_MS)
        load_one_shots(server, "healthy", [healthy_endpoint], instants)
        load_one_shots(server, "hung", [hung_endpoint], [due_ms] * count)
        if now_ms() >= due_ms:
            raise RoundFailed("loading overran the due instant")
        sleep_until(instants.stop)
        server.request("PATCH", f"/v1/endpoints/{hung_endpoint}", {"url": hung.prompt_url})
        confirmed_calls(server, hung, count, {"endpoint": hung_endpoint})
        calls = confirmed_calls(server, healthy, len(instants), {"endpoint": healthy_endpoint})
        bench.results.record("memory", database, server.peak_resident_megabytes())

    lateness = [call.lateness_ms for call in sorted(calls.values(), key=lambda call: call.due_ms)]
    bench.results.record("beside hung, pooled", database, p99_lateness(lateness))
    per_round = len(lateness) // bench.rounds
    for first in range(0, per_round * bench.rounds, per_round):
        bench.results.record("beside hung", database, p99_lateness(lateness[first : first + per_round]))


def turns(bench: Bench) -> list[Turn]:
    crowd = Crowd.scaled(bench, LARGE)
    return [Turn(f"backlog/{db}", partial(_backlog, bench, crowd.store(bench, db))) for db in bench.databases]


def rows(bench: Bench) -> list[Row]:
    due, stored = f"{bench.scaled(CALLS):,}", f"{Crowd.scaled(bench, LARGE).size:,}"
    punctual = Target("under", 100)
    return [
        Row(f"p99 lateness beside a hung endpoint with {due} due", "beside hung", "ms", target=punctual),
        Row(
            "the same over all rounds, from when they come due", "beside hung, pooled", "ms", target=punctual
        ),
        Row(f"peak memory with {stored} stored and {due} due", "memory", "MB", target=Target("under", 300)),
    ]


BACKLOG = Scenario(rows, turns, long=True, once=True)
