"""Run the digest and reminder jobs at full size. Needs PostgreSQL's server programs for that database."""

import argparse
import signal
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from benchmarks.jobs.digests import outage, weekend
from benchmarks.jobs.explanations import explanations
from benchmarks.jobs.pacing import pacing
from benchmarks.jobs.reminders import races
from benchmarks.jobs.stage import Stage
from benchmarks.server import ADMIN_KEY, serving
from benchmarks.stores import POSTGRESQL, SQLITE, Store, Stores
from tests.support.api import Api
from tests.support.receiver import Receiver

FULL_SIZES = {weekend: 200_000, outage: 200_000, pacing: 6000, explanations: 200_000, races: 1_000_000}
SCENARIOS = {scenario.__name__: scenario for scenario in FULL_SIZES}


def run(scenario: Callable[[Stage, int], None], size: int, store: Store) -> dict[str, float]:
    with ExitStack() as cleanup:

        def start_node(clock: str | None) -> Api:
            node = cleanup.enter_context(serving(store, *(["--test-clock", clock] if clock else [])))
            return Api(f"http://127.0.0.1:{node.port}", ADMIN_KEY)

        stage = Stage(start_node, 2 if store.url else 1, cleanup.enter_context(Receiver()))
        with stage.timed("in all"):
            scenario(stage, size)
        return stage.figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.jobs", description=__doc__)
    parser.add_argument("scenario", choices=SCENARIOS)
    parser.add_argument("--database", choices=[SQLITE, POSTGRESQL, "both"], default="both")
    parser.add_argument("--size", type=int, help="how many schedules; by default, the full size")
    arguments = parser.parse_args()
    scenario = SCENARIOS[arguments.scenario]
    size = arguments.size or FULL_SIZES[scenario]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop the children too

    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="duebell-jobs-")))
        scratch.chmod(0o755)  # PostgreSQL may run as another user
        stores = Stores(scratch, scratch, cleanup)
        for database in [SQLITE, POSTGRESQL] if arguments.database == "both" else [arguments.database]:
            with stores.empty(database) as store:
                figures = run(scenario, size, store)
            print(f"{arguments.scenario}, {size:,} schedules, {database}: passed")
            print(*(f"  {name}: {value:,}" for name, value in figures.items()), sep="\n", flush=True)


if __name__ == "__main__":
    main()
