"""Claims as many calls as there is room for, and gives each a thread that sees it through."""

import sqlite3
import threading
import time
from contextlib import suppress

from duebell.client import Client, Delivery, DuebellError, read_call
from duebell.client.reports import Reports
from duebell.runner.jobs_file import JobsFile
from duebell.runner.launches import call_variables
from duebell.runner.run import RETRY_SECONDS, Run, Shared, log
from duebell.runner.state_folder import StateFolder

# Short, since a stop waits for it: hanging up could lose a call that was already on its way.
CLAIM_SECONDS = 5
_MOST_IN_A_CLAIM = 100
_POLL_SECONDS = 0.1
_PRUNE_EVERY_SECONDS = 86_400
_LASTING_ERRORS = ("unauthenticated", "forbidden", "not_found", "state_conflict", "invalid_request")


class Runner:
    """A signal handler may call `reload` and `stop`."""

    def __init__(self, file: JobsFile, folder: StateFolder, client: Client) -> None:
        self._client = client
        self._records = folder.records
        self._shared = Shared(file, folder, Reports(client.url))
        self._runs: dict[str, Run] = {}
        self._lock = threading.Lock()
        self._is_stopping = False
        self._is_cut_off = False
        # Not at the start, when a machine's clock is most often wrong.
        self._prune_at = time.monotonic() + _PRUNE_EVERY_SECONDS / 24

    def reload(self, file: JobsFile) -> None:
        self._shared.file = file

    def stop(self) -> None:
        """Claim no more, and let the commands finish. A second call stops them too."""
        if self._is_stopping:
            log.info("Stopping the commands.")
        else:
            log.info("Stopping once the commands have finished. Signal again to stop them.")
        self._shared.stops_commands = self._is_stopping
        self._is_stopping = True

    def serve(self) -> None:
        """Until it is stopped. Raises DuebellError, once its runs are over, if claims are refused."""
        unreported = self._records.unreported()
        self._shared.running.update(id for id, state in unreported.items() if state == "started")
        with self._lock:
            for id in unreported:
                self._follow(id)
        try:
            while not self._is_stopping:
                self._prune()
                for call in self._claim():
                    self._take(call)
        finally:
            self._is_stopping = True
            log.info("Claiming no more.")
            while self._runs:
                time.sleep(_POLL_SECONDS)
            self._shared.reports.close()

    def _claim(self) -> list[Delivery]:
        file = self._shared.file
        with self._lock:
            room = file.max_jobs - sum(run.needs_room for run in self._runs.values())
        if room <= 0:
            time.sleep(_POLL_SECONDS)
            return []
        try:
            most = min(room, _MOST_IN_A_CLAIM)
            calls = self._client.endpoints.claim(file.endpoint, max=most, wait=CLAIM_SECONDS)
        except DuebellError as error:
            if error.code in _LASTING_ERRORS:
                log.error("Claims are refused (%s).", error.code)
                raise
            if not self._is_cut_off:
                log.warning("Cannot claim, and will keep trying. %s", error)
            self._is_cut_off = True
            time.sleep(RETRY_SECONDS)
            return []
        if self._is_cut_off:
            log.info("Claiming again.")
        self._is_cut_off = False
        return [read_call(call.body, call.headers) for call in calls]

    def _take(self, call: Delivery) -> None:
        """While a call cannot be recorded, as on a full disk, no other is claimed."""
        named = call.data.get("job") if isinstance(call.data, dict) else None
        job = named[:201] if isinstance(named, str) else None
        while True:
            try:
                with self._lock:
                    variables = call_variables(call)
                    self._records.claim(
                        call.id, job, variables, call.report_url or "", call.heartbeat_seconds
                    )
                    return self._follow(call.id)
            except sqlite3.OperationalError as error:
                log.error("%s: cannot be recorded in %s: %s", call.id, self._records.path, error)
                if self._is_stopping:
                    return None
                time.sleep(RETRY_SECONDS)

    def _follow(self, id: str) -> None:
        if id not in self._runs:
            run = Run(id, self._shared)
            threading.Thread(target=self._see_through, args=(run,), daemon=True).start()
            self._runs[id] = run

    def _see_through(self, run: Run) -> None:
        while True:
            try:
                can_go_on, pause = run.step(), _POLL_SECONDS
                with self._lock:  # so that a repeated call finds either this thread or none
                    if self._records.read(run.id).state == "reported":
                        self._shared.folder.remove_lock(run.id)
                        return self._forget(run)
            except (OSError, sqlite3.Error) as error:
                log.error("%s: cannot use its record in %s: %s", run.id, self._records.path, error)
                can_go_on, pause = False, RETRY_SECONDS
            if self._is_stopping and not can_go_on:
                log.info("%s: left for the next start", run.id)
                with self._lock:
                    return self._forget(run)
            time.sleep(pause)

    def _forget(self, run: Run) -> None:
        self._shared.running.discard(run.id)
        del self._runs[run.id]

    def _prune(self) -> None:
        if time.monotonic() >= self._prune_at:
            self._prune_at = time.monotonic() + _PRUNE_EVERY_SECONDS
            with suppress(sqlite3.OperationalError):  # tomorrow will do
                self._records.prune(time.time())
