"""Sees one occurrence through, from whatever step its record has reached."""

import logging
import os
import signal
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

from duebell.client import DuebellError
from duebell.client.long_job import beat_seconds
from duebell.client.reports import JobStatus, Reports, Verdict
from duebell.runner.jobs_file import JobsFile
from duebell.runner.launches import launch_of
from duebell.runner.records import Record, Result
from duebell.runner.state_folder import StateFolder
from duebell.runner.supervisor import start_supervisor

# Longer than a first retry's default delay, so that its call can bring a new report URL.
HANDOVER_SECONDS = 10.0
RETRY_SECONDS = 1.0
_UNKNOWN_OUTCOME = Result(
    False,
    "The outcome is unknown: the command's supervisor was killed, or the machine went down. "
    "The command may have done all or part of its work, and is not run again.",
)

log = logging.getLogger("duebell.runner")


@dataclass
class Shared:
    """What all the runs of a runner use."""

    file: JobsFile
    folder: StateFolder
    reports: Reports
    stops_commands: bool = False
    running: set[str] = field(default_factory=set)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def take_slot(self, id: str) -> bool:
        with self._lock:
            if len(self.running) < self.file.max_jobs:
                self.running.add(id)
            return id in self.running


class Run:
    def __init__(self, id: str, shared: Shared) -> None:
        self.id = id
        self.needs_room = True
        self._shared = shared
        self._records = shared.folder.records
        self._supervisor: subprocess.Popen[bytes] | None = None  # unless an earlier runner started it
        self._is_unheard = False
        self._report_url = ""
        self._send_at = 0.0
        self._stop_at: float | None = None

    def step(self) -> bool:
        """Do what can be done now. False when all that is left is to wait for a server that is down."""
        lock = self._shared.folder.lock_run(self.id)
        if lock is None:
            self._watch(self._read())
            return True
        with lock:
            # With no supervisor alive, the record is its last word.
            record = self._read()
            if self._supervisor:
                code, self._supervisor = self._supervisor.wait(), None
                if record.state == "claimed":
                    self._refuse(f"its supervisor could not start, and exited with {code}.", retry=True)
                    return True
            if record.state == "claimed":
                self._start(record, lock)
            elif record.state == "started":
                self._records.end(self.id, _UNKNOWN_OUTCOME)
                return True
            elif record.state == "ended":
                self._report(record)
        return not self._is_unheard

    def _read(self) -> Record:
        record = self._records.read(self.id)
        if record.report_url != self._report_url:
            self._report_url, self._send_at, self._stop_at = record.report_url, 0, None
        return record

    def _start(self, record: Record, lock: IO[bytes]) -> None:
        self.needs_room = True
        file = self._shared.file
        if (job := file.jobs.get(record.job or "")) is None:
            self._refuse(
                'the call names no job. Give the schedule data such as {"job": "backup"}.'
                if record.job is None
                else f"the runner's file has no job {record.job!r}. Add it, and reload the runner."
            )
            return
        if self._shared.stops_commands:
            self._refuse("the runner was stopped.", retry=True)
            return
        has_slot = self._shared.take_slot(self.id)
        # A claim may be old, so the server must say that it is still wanted.
        verdict = self._send(record, "running", at_once=has_slot)
        if verdict is Verdict.CANCELLED:
            self._refuse("its schedule was cancelled.", retry=True)
        elif verdict in (Verdict.ENDED, Verdict.UNKNOWN):
            log.info("%s: not run, since its attempt has ended", self.id)
            self._records.close_attempt(self.id, record.report_url, may_run=True)
        elif verdict is Verdict.GO_ON and has_slot:
            try:
                launch = launch_of(job, file.environment_files, record.variables)
                self._supervisor = start_supervisor(self._records.path, self.id, launch, lock)
            except (OSError, ValueError) as error:
                self._refuse(str(error), job.retry)
            else:
                log.info("%s: started %s", self.id, record.job)

    def _refuse(self, cause: str, retry: bool = False) -> None:
        self._records.end(self.id, Result(False, f"Not run: {cause}", retry))

    def _watch(self, record: Record) -> None:
        if record.state == "started":  # perhaps by a supervisor that an earlier runner had just left
            self._shared.running.add(self.id)
        verdict = self._send(record, "running")
        now = time.monotonic()
        if self._stop_at is None and verdict not in (None, Verdict.GO_ON):
            log.info("%s: the server no longer wants this attempt", self.id)
            self._stop_at = now + (HANDOVER_SECONDS if verdict is Verdict.ENDED else 0)
        # Even a full runner must claim, or the repeated call could not reach it.
        self.needs_room = self._stop_at is None or now >= self._stop_at
        must_stop = self._shared.stops_commands or (self._stop_at is not None and now >= self._stop_at)
        if must_stop and record.state == "started" and record.supervisor:
            with suppress(ProcessLookupError):
                os.kill(record.supervisor, signal.SIGTERM)

    def _report(self, record: Record) -> None:
        self.needs_room = False
        self._shared.running.discard(self.id)
        result = record.result
        verdict = self._send(record, "succeeded" if result.succeeded else "failed", at_once=True)
        if verdict is not None:
            is_taken = verdict in (Verdict.GO_ON, Verdict.CANCELLED)
            self._records.close_attempt(self.id, record.report_url, may_run=is_taken and result.retry)
            # The last line is ours. Those before it are the command's, and may hold anything.
            status = result.message.rpartition("\n")[2]
            log.info("%s: %s%s", self.id, status, "" if is_taken else " The server no longer wanted this.")

    def _send(self, record: Record, status: JobStatus, at_once: bool = False) -> Verdict | None:
        """None if it is not yet time, or the server did not hear."""
        if time.monotonic() < self._send_at and (self._is_unheard or not at_once):
            return None
        message, retry = (None, True) if status == "running" else record.result[1:]
        try:
            verdict = self._shared.reports.send(record.report_url, status, message, retry)
        except DuebellError as error:
            if not self._is_unheard:
                log.warning("%s: cannot report, and will keep trying. %s", self.id, error)
            self._is_unheard, self._send_at = True, time.monotonic() + RETRY_SECONDS
            return None
        self._is_unheard, self._send_at = False, time.monotonic() + beat_seconds(record.heartbeat_seconds)
        return verdict
