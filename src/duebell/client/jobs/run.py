"""What a job is told about its run."""

from dataclasses import dataclass, field
from datetime import datetime

from duebell.client.long_job import LongJob


@dataclass(frozen=True)
class Run:
    """Every job's first argument."""

    id: str
    """The occurrence's id, the same for every attempt. Use it to drop a repeat."""
    planned_for: datetime
    attempt: int = 1
    key: str | None = None
    """The key that a task was scheduled with."""
    _long_job: LongJob | None = field(default=None, repr=False)

    def check(self) -> None:
        """In a long job or a worker, leave the job if it was cancelled or its attempt has ended."""
        if self._long_job:
            self._long_job.check()

    def progress(self, message: str) -> None:
        """In a long job or a worker, show this beside the attempt from the next heartbeat on."""
        if self._long_job:
            self._long_job.message = message
