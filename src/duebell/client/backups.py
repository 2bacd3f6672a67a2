"""`client.backups`: a copy of a SQLite server's data, and what follows a restore. For the admin key."""

from typing import BinaryIO

from duebell.client.models import Model
from duebell.client.resource import Driver, Resource, operation
from duebell.client.steps import Request, Steps, send


class RestoreStatus(Model, frozen=True):
    calls_held: bool


class ReleaseAnswer(Model, frozen=True):
    released: bool  # False if no calls were held


class Backups(Resource[Driver]):
    @operation
    def download(self, into: BinaryIO) -> Steps[None]:
        """Replace what the file holds with a consistent copy of the database."""
        yield Request(method="GET", path="/v1/backup", into=into, slow=True)

    @operation
    def status(self) -> Steps[RestoreStatus]:
        """Whether the database was restored and waits for `release`."""
        return send("GET", "restore", RestoreStatus)

    @operation
    def release(self) -> Steps[ReleaseAnswer]:
        """Let a restored database make calls."""
        return send("POST", "release", ReleaseAnswer)
