"""The first start on a crowded store that the last release wrote, from a fresh copy each round."""

from functools import partial

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.crowd import LARGE, Crowd
from benchmarks.report import Row
from benchmarks.server import Server, serving
from benchmarks.timing import RoundFailed
from tests.support.release import COMMIT, release_variables

SAMPLE = 200


def _store_name(crowd: Crowd) -> str:
    return f"released_{COMMIT}_{crowd.size}"


def _check_sample(server: Server, crowd: Crowd) -> None:
    """Schedules from all through the store are still there, and mean what they did."""
    for number in range(0, crowd.size, crowd.size // SAMPLE | 1):  # an odd step meets both kinds
        definition = crowd.definition(number, crowd.endpoint_of(server, number))
        result = server.request("PUT", f"/v1/schedules/{crowd.key(number)}", definition)["result"]
        if result != "unchanged":
            raise RoundFailed(f"putting {crowd.key(number)} again after the upgrade gave {result}")


def _upgrade(bench: Bench, crowd: Crowd, database: str) -> None:
    with bench.stores.copy_of(_store_name(crowd), database) as store, serving(store) as server:
        megabytes = server.peak_resident_megabytes()
        _check_sample(server, crowd)
    bench.results.record("upgrade", database, server.seconds_to_ready)
    bench.results.record("upgrade memory", database, megabytes)


def turns(bench: Bench) -> list[Turn]:
    crowd = Crowd.scaled(bench, LARGE)
    fill = partial(crowd.fill, bench, variables=release_variables())
    for database in bench.databases:
        bench.stores.keep(_store_name(crowd), database, fill)
    return [Turn(f"upgrade/{db}", partial(_upgrade, bench, crowd, db)) for db in bench.databases]


def rows(bench: Bench) -> list[Row]:
    stored = f"{Crowd.scaled(bench, LARGE).size:,} schedules"
    return [
        Row(f"from start to ready on {stored} that the last release stored", "upgrade", "s"),
        Row("peak memory in that upgrade", "upgrade memory", "MB"),
    ]


UPGRADE = Scenario(rows, turns, long=True)
