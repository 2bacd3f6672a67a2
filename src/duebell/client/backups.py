"""`client.backups`: a copy of a SQLite server's data. For the admin key."""

from typing import BinaryIO

from duebell.client.resource import Driver, Resource, operation
from duebell.client.steps import Request, Steps


class Backups(Resource[Driver]):
    @operation
    def download(self, into: BinaryIO) -> Steps[None]:
        """Replace what the file holds with a consistent copy of the database."""
        yield Request(method="GET", path="/v1/backup", into=into, slow=True)
