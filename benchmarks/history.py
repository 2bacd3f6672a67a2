"""Past runs, written straight to the tables, since a million real calls would take far longer."""

import itertools
import os
from collections import Counter

import psycopg

from benchmarks.stores import Store
from benchmarks.timing import now_ms
from duebell.rules.activity import PERIOD, lateness_measure
from duebell.rules.occurrences.attempts import Attempt
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.store.queries import activity
from duebell.store.rows.records import ATTEMPTS, OCCURRENCES, SCHEDULES
from duebell.timing.instants import DAY

# Short of the retention period, so that nothing is pruned meanwhile.
HISTORY = 25 * DAY
FAILING_ONE_IN = 20
ROWS_PER_STATEMENT = 10_000  # a far longer one would pass for a database that has gone silent


def add_history(store: Store, schedule_ids: list[str], runs_each: int) -> None:
    now, numbers = now_ms(), itertools.count()
    with store.opened() as backend:
        for id in sorted(schedule_ids):
            with backend.writing() as connection:
                [owner] = SCHEDULES.by_ids(connection, [id])
                owners = (owner.project_id, id, owner.endpoint_id)
                instants = range(now - HISTORY, now, HISTORY // runs_each)
                runs = (_past_run(next(numbers), owners, at) for at in instants)
                while some := list(itertools.islice(runs, ROWS_PER_STATEMENT)):
                    OCCURRENCES.insert(connection, [occurrence for occurrence, _ in some])
                    ATTEMPTS.insert(connection, [attempt for _, attempt in some])
        measures = ("succeeded", "terminal_failed", lateness_measure(5))
        with backend.writing() as connection:
            for at in range(now - HISTORY, now, PERIOD):
                activity.add(connection, Counter({(owner.project_id, each): 400 for each in measures}), at)
    if store.url:  # or autovacuum would do it during the measurements
        with psycopg.connect(store.url, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")
    os.sync()  # or writing out what was just loaded would stall the commits that are measured


def _past_run(number: int, owners: tuple[str, str, str], at: int) -> tuple[Occurrence, Attempt]:
    id, has_failed = f"occ_{number:026}", number % FAILING_ONE_IN == FAILING_ONE_IN - 1
    state, outcome, status, body = (
        ("terminal_failed", "failed", 500, "x" * 1024)
        if has_failed
        else ("succeeded", "succeeded", 200, "ok")
    )
    occurrence = Occurrence(id, *owners, 1, "schedule", state, at, None, at, None, None, 1, outcome, None, at)
    occurrence.owed_at = at if has_failed else None
    return occurrence, Attempt(id, 1, f"att_{number:026}", at, 20, outcome, status, None, None, body)
