"""Cron schedules in 30 zones, all due on one minute of the real clock.

Each database is loaded once, with an expression that comes due every few minutes, and the databases take
alternate minutes. Every firing is a whole round: each schedule comes due, has its next run planned and
makes its call, just as a daily one would. The history that earlier rounds leave can only slow later ones.
Other turns fill the gaps between firings, and a firing that overlapped anything else is not counted.
"""

import math
from contextlib import ExitStack
from statistics import median

from benchmarks.bench import Bench, Scenario
from benchmarks.calls import TRIES, drain
from benchmarks.loader import ZONES, Definition, load
from benchmarks.report import Row, Target
from benchmarks.scenarios.rush import PLAIN, plain_turns
from benchmarks.server import serving
from benchmarks.timing import RoundFailed, now_ms, p99, rfc3339

SCHEDULES = 100_000
MINUTE_MS = 60_000
# A firing and its check take up to this many times as long as the same calls in a plain rush.
FIRING_ALLOWANCE = 1.8


class CronSeries:
    """One database's schedules, and the server that stays up for all their firings."""

    def __init__(self, bench: Bench, database: str, first_ms: int, period_minutes: int) -> None:
        self.database = database
        self.next_ms = first_ms
        self.finished = False
        self._bench = bench
        self._period_minutes = period_minutes
        self._spoilt = 0
        self._route = bench.sink.route()
        self._cleanup = bench.cleanup.enter_context(ExitStack())
        store = self._cleanup.enter_context(bench.stores.empty(database))
        self._server = self._cleanup.enter_context(serving(store))

    def load(self) -> None:
        first_minute = self.next_ms // MINUTE_MS % self._period_minutes
        common: Definition = {
            "endpoint": self._server.add_endpoint(self._route.url),
            "cron": f"{first_minute}-59/{self._period_minutes} * * * *",
            "startsAt": rfc3339(self.next_ms),
        }
        load(
            self._server,
            self._bench.scaled(SCHEDULES),
            lambda n: (f"cron:{n}", {**common, "timeZone": ZONES[n % len(ZONES)], "data": {"user": n}}),
        )
        if now_ms() >= self.next_ms:
            raise RoundFailed("loading overran the first firing")

    def measure_firing(self) -> None:
        due_ms, undisturbed = self.next_ms, now_ms() < self.next_ms
        self.next_ms += self._period_minutes * MINUTE_MS
        count = self._bench.scaled(SCHEDULES)
        rate, read_milliseconds = drain(self._server, self._route, count, due_ms, "cron:0")
        for number in range(0, count, max(1, count // 100)):
            schedule = self._server.request("GET", f"/v1/schedules/cron:{number}")["schedule"]
            if schedule["nextRunAt"] != rfc3339(self.next_ms):
                raise RoundFailed(f"cron:{number} runs next at {schedule['nextRunAt']}")
        results = self._bench.results
        if undisturbed:
            results.record("cron", self.database, rate)
            results.record("cron read", self.database, p99(read_milliseconds))
        elif (spoilt := self._spoilt + 1) == TRIES:
            raise RoundFailed(f"{spoilt} firings overlapped other work")
        else:
            self._spoilt = spoilt
        if len(results.values("cron", self.database)) == self._bench.rounds:
            self.finish()

    def finish(self) -> None:
        self.finished = True
        self._cleanup.close()


def start_series(bench: Bench) -> list[CronSeries]:
    """Load every database. It needs a plain rush on each first, to know how long things take."""
    count = bench.scaled(SCHEDULES)
    rates = [bench.results.values("rush", database) for database in bench.databases]
    if not all(rates):
        raise RoundFailed("the cron rush needs a plain rush that worked")
    slot_minutes = math.ceil(FIRING_ALLOWANCE * count / min(map(median, rates)) / 60)
    period_minutes = slot_minutes * len(bench.databases)
    if 60 % period_minutes:
        raise RoundFailed(f"firings would be {period_minutes} minutes apart; use a smaller --scale")
    loading_ms = sum(bench.paces[db].due_after_loading(count) - now_ms() for db in bench.databases)
    # Crons load more slowly than one-shots, and the servers have yet to start.
    first_ms = math.ceil((now_ms() + 1.3 * loading_ms + 10_000) / MINUTE_MS) * MINUTE_MS
    all_series: list[CronSeries] = []
    try:
        for place, database in enumerate(bench.databases):
            all_series.append(
                CronSeries(bench, database, first_ms + place * slot_minutes * MINUTE_MS, period_minutes)
            )
            all_series[-1].load()
    except Exception:
        for series in all_series:
            series.finish()
        raise
    return all_series


def rows(bench: Bench) -> list[Row]:
    work = f"{bench.scaled(SCHEDULES):,} cron schedules in {len(ZONES)} zones due at once"
    return [
        Row(work, "cron", "calls/s", PLAIN, Target("at least", 0.8)),
        Row("p99 of reading a schedule during that rush", "cron read", "ms", target=Target("under", 100)),
    ]


CRON = Scenario(rows, plain_turns)
