"""The order of a run: contestants take turns within each round, and cron firings keep their minutes."""

import sys
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks.bench import Bench, Scenario, Turn
from benchmarks.scenarios.cron import CRON, CronSeries, start_series
from benchmarks.timing import now_ms

# A turn goes before a cron firing only if there is room for this many times its last duration.
GAP_MARGIN = 1.3


@dataclass
class Entry:
    scenario: str
    turn: Turn
    rounds_left: int
    last_seconds: float = 0


class Rounds:
    def __init__(self, bench: Bench, scenarios: Mapping[str, Scenario], output: Path) -> None:
        """Prepares every scenario, which fills any kept store that is missing."""
        self._bench = bench
        self._output = output
        self._with_cron = CRON in scenarios.values()
        self._short: dict[str, Entry] = {}
        self._long: dict[str, Entry] = {}
        for name, scenario in scenarios.items():
            started = time.monotonic()
            entries = self._long if scenario.long else self._short
            for turn in scenario.turns(bench):
                entries.setdefault(turn.name, Entry(name, turn, 1 if scenario.once else bench.rounds))
            bench.results.add_seconds("preparing", time.monotonic() - started)

    def run(self) -> None:
        # The first round shows how long each turn takes, and so which gaps it fits.
        for entry in self._short.values():
            self._take_turn(entry)
        if self._with_cron:
            self._run_cron_filling_gaps()
        for entries in (self._short, self._long):
            while waiting := self._waiting(entries):
                self._take_turn(waiting[0])

    def _run_cron_filling_gaps(self) -> None:
        all_series: list[CronSeries] = []
        self._attempt("cron", "loading crons", lambda: all_series.extend(start_series(self._bench)))
        while unfinished := [series for series in all_series if not series.finished]:
            series = min(unfinished, key=lambda series: series.next_ms)
            gap_seconds = (series.next_ms - now_ms()) / 1000 - 1
            waiting = self._waiting(self._short)
            fitting = [
                entry
                for entry in waiting
                if GAP_MARGIN * entry.last_seconds < gap_seconds
                # No contestant gets more than a round ahead of another.
                and entry.rounds_left >= waiting[0].rounds_left - 1
            ]
            if fitting:
                self._take_turn(fitting[0])
            elif not self._attempt("cron", f"cron/{series.database}", series.measure_firing):
                series.finish()

    @staticmethod
    def _waiting(entries: dict[str, Entry]) -> list[Entry]:
        return sorted((e for e in entries.values() if e.rounds_left), key=lambda e: -e.rounds_left)

    def _take_turn(self, entry: Entry) -> None:
        started = time.monotonic()
        self._attempt(entry.scenario, entry.turn.name, entry.turn.run)
        entry.last_seconds = time.monotonic() - started
        entry.rounds_left -= 1

    def _attempt(self, scenario: str, name: str, work: Callable[[], None]) -> bool:
        """Do some work and save the results. A failure is reported, and spares the rest of the run."""
        results = self._bench.results
        counts = {measure: len(values) for measure, values in results.samples.items()}
        started, worked = time.monotonic(), True
        try:
            work()
        except Exception as error:
            traceback.print_exc()
            results.failures.append(f"{name}: {error!r}")
            worked = False
        seconds = time.monotonic() - started
        results.add_seconds(scenario, seconds)
        results.save(self._output)
        news = [f"{m} {v[-1]:,.2f}" for m, v in results.samples.items() if len(v) > counts.get(m, 0)]
        print(f"{seconds:5.1f} s  {name}: {'; '.join(news)}", file=sys.stderr, flush=True)
        return worked
