"""One record for each occurrence, on disk before the step that it allows. Supervisors write here too.

claimed -> started -> ended -> reported. A repeated call takes a reported record back to `ended`, so that
its result is sent again, or to `claimed` if the command may run.
"""

import json
import sqlite3
import threading
import time
from pathlib import Path
from typing import Any, Literal, NamedTuple

KEPT_SECONDS = 30 * 86_400
_SCHEMA = """
CREATE TABLE IF NOT EXISTS records (
    id TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    job TEXT,
    variables TEXT NOT NULL,
    report_url TEXT NOT NULL,
    heartbeat_seconds INTEGER,
    supervisor INTEGER,
    succeeded INTEGER NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT '',
    retry INTEGER NOT NULL DEFAULT 0,
    may_run INTEGER NOT NULL DEFAULT 1,
    reported_at REAL
)
"""


class Result(NamedTuple):
    succeeded: bool
    message: str
    retry: bool = False


class Record(NamedTuple):
    state: Literal["claimed", "started", "ended", "reported"]
    job: str | None
    variables: dict[str, str]
    report_url: str
    heartbeat_seconds: int | None
    supervisor: int | None  # its process id
    result: Result


class Records:
    """Threads may share one. Each method is one statement, and may raise sqlite3.Error."""

    def __init__(self, path: Path) -> None:
        path.touch(0o600)  # it holds output and report URLs
        self.path = path
        self._lock = threading.Lock()
        self._database = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        self._run("PRAGMA journal_mode = WAL")
        self._run("PRAGMA synchronous = FULL")
        self._run(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def read(self, id: str) -> Record:
        [(state, job, variables, report_url, heartbeat, supervisor, succeeded, message, retry)] = self._run(
            "SELECT state, job, variables, report_url, heartbeat_seconds, supervisor, succeeded, message, "
            "retry FROM records WHERE id = ?",
            id,
        )
        result = Result(bool(succeeded), message, bool(retry))
        return Record(state, job, json.loads(variables), report_url, heartbeat, supervisor, result)

    def unreported(self) -> dict[str, str]:
        """Their states, by id."""
        return dict(self._run("SELECT id, state FROM records WHERE state != 'reported'"))

    def claim(
        self, id: str, job: str | None, variables: dict[str, str], report_url: str, heartbeat: int | None
    ) -> None:
        self._run(
            "INSERT INTO records (id, state, job, variables, report_url, heartbeat_seconds) "
            "VALUES (?1, 'claimed', ?2, ?3, ?4, ?5) "
            "ON CONFLICT (id) DO UPDATE SET job = ?2, variables = ?3, report_url = ?4, "
            "heartbeat_seconds = ?5, "
            "state = CASE WHEN state != 'reported' THEN state WHEN may_run THEN 'claimed' ELSE 'ended' END",
            *(id, job, json.dumps(variables), report_url, heartbeat),
        )

    def start(self, id: str, supervisor: int) -> bool:
        """The gate before a command: true for one caller only."""
        with self._lock:
            changed = self._database.execute(
                "UPDATE records SET state = 'started', may_run = 0, supervisor = ? "
                "WHERE id = ? AND state = 'claimed'",
                (supervisor, id),
            )
            return changed.rowcount == 1

    def end(self, id: str, result: Result) -> None:
        self._run(
            "UPDATE records SET state = 'ended', may_run = 0, succeeded = ?, message = ?, retry = ? "
            "WHERE id = ? AND state IN ('claimed', 'started')",
            *result,
            id,
        )

    def close_attempt(self, id: str, report_url: str, may_run: bool) -> None:
        """Nothing more can be said to this URL. If a repeated call has brought another, that one is next."""
        self._run(
            "UPDATE records SET may_run = ?3, reported_at = ?4, "
            "state = CASE WHEN report_url = ?2 THEN 'reported' WHEN ?3 THEN 'claimed' ELSE state END, "
            "variables = CASE WHEN report_url = ?2 THEN '{}' ELSE variables END WHERE id = ?1",
            *(id, report_url, may_run, time.time()),
        )

    def prune(self, now: float) -> None:
        self._run("DELETE FROM records WHERE state = 'reported' AND reported_at < ?", now - KEPT_SECONDS)

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(statement, values).fetchall()
