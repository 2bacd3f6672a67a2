"""Ten calls a second on an idle server, beside APScheduler.

All contestants run through the same seconds, so they meet the same noise. Their instants are staggered
evenly across each tenth of a second, so that no two work at once.
"""

from contextlib import ExitStack
from functools import partial

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.calls import confirmed_calls, load_one_shots
from benchmarks.peers.parent import running_peer
from benchmarks.report import Baseline, Row, Target
from benchmarks.server import serving
from benchmarks.timing import RoundFailed, now_ms, p99, sleep_until

CALLS = 100
INTERVAL_MS = 100
LOADING_MS_EACH = 400


def _trickle(bench: Bench) -> None:
    count = max(10, bench.scaled(CALLS))
    with ExitStack() as cleanup:
        servers, peers = {}, {}
        for database in bench.databases:
            store = cleanup.enter_context(bench.stores.empty(database))
            servers[database] = cleanup.enter_context(serving(store)), bench.sink.route()
            if bench.with_peers:
                store = cleanup.enter_context(bench.stores.empty(database))
                peers[database] = cleanup.enter_context(
                    running_peer("apscheduler", store, bench.sink.route())
                )

        contestants = len(servers) + len(peers)
        first_ms = now_ms() + (contestants + 1) * LOADING_MS_EACH
        end_ms = first_ms + count * INTERVAL_MS
        instants_of_each = (
            range(first_ms + n * INTERVAL_MS // contestants, end_ms, INTERVAL_MS) for n in range(contestants)
        )
        for server, route in servers.values():
            load_one_shots(server, "trickle", [server.add_endpoint(route.url)], next(instants_of_each))
        peer_instants = dict(zip(peers, instants_of_each, strict=True))
        for database, peer in peers.items():
            peer.load(peer_instants[database])
        if now_ms() >= first_ms:
            raise RoundFailed("loading overran the first call")
        sleep_until(end_ms + INTERVAL_MS)

        for database, (server, route) in servers.items():
            calls = confirmed_calls(server, route, count, {}).values()
            bench.results.record("trickle", database, p99_lateness([call.lateness_ms for call in calls]))
        for database, peer in peers.items():
            # A peer's call ids sort in the order of its instants.
            arrivals = [arrived for _, arrived in sorted(peer.confirmed_arrivals(count).items())]
            lateness = [arrived - due for arrived, due in zip(arrivals, peer_instants[database], strict=True)]
            bench.results.record("apscheduler trickle", database, p99_lateness(lateness))


def p99_lateness(lateness_ms: list[int]) -> float:
    if min(lateness_ms) < 0:
        raise RoundFailed(f"a call arrived {-min(lateness_ms)} ms early")
    return p99(lateness_ms)


def rows(_: Bench) -> list[Row]:
    beside = Baseline("APScheduler", "apscheduler trickle")
    return [Row("p99 lateness at ten calls a second", "trickle", "ms", beside, Target("at most", 1))]


TRICKLE = Scenario(rows, lambda bench: [Turn("trickle", partial(_trickle, bench))])
