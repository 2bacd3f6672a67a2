"""Run three nodes through faults, and judge them by the receiver's log. Needs PostgreSQL and libfaketime."""

import argparse
import gc
import secrets
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from tests.chaos.database import Database
from tests.chaos.trial import run_trial

EXAMPLES = 3


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(1_000_000), help="default: random")
    parser.add_argument("--occurrences", type=int, default=50_000)
    parser.add_argument("--seconds", type=float, default=400, help="the time that they are spread over")
    parser.add_argument("--no-faults", action="store_true", help="then no call may come twice")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop the children, as on Ctrl-C
    gc.disable()  # a look at every record of a large run would hold up the receiver for seconds

    folder = Path(tempfile.mkdtemp(prefix="duebell-chaos-"))
    print(f"Seed {arguments.seed}, for about {arguments.seconds:g} s. Logs are in {folder}", flush=True)
    with Database() as database:
        victim = None if arguments.no_faults else database
        verdict = run_trial(
            database.url, folder, arguments.seed, arguments.occurrences, arguments.seconds, victim
        )

    print(f"{verdict.runs:,} occurrences ran, with {verdict.repeats:,} repeats.")
    print(f"Jobs that were to report: {verdict.jobs}")
    print(f"Faults: {verdict.faults or 'none'}\nMost calls open at once while healthy: {verdict.peaks}")
    print(f"Clients were at most {verdict.client_lag:.0f} s behind their script.")
    for promise, found in verdict.breaches.items():
        print(f"FAILED: {promise} ({len(found):,})", *found[:EXAMPLES], sep="\n  ")
    if verdict.late_skips:
        print(f"{verdict.late_skips:,} were skipped as late. On a busy machine, raise --seconds.")
    if verdict.breaches:
        return 1
    shutil.rmtree(folder)
    print("Every promise held.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
