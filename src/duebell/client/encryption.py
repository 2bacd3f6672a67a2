"""`client.encryption`, for the admin key."""

from duebell.client.models import Model
from duebell.client.resource import Driver, Resource, operation
from duebell.client.steps import Steps, send


class EncryptionStatus(Model, frozen=True):
    """Keys are named by their fingerprints. `unused` are the node's keys that nothing is stored under."""

    writes_with: str | None
    in_use: list[str]
    unused: list[str]


class Encryption(Resource[Driver]):
    @operation
    def status(self) -> Steps[EncryptionStatus]:
        return send("GET", "encryption", EncryptionStatus)

    @operation
    def rotate(self) -> Steps[EncryptionStatus]:
        """Put every stored secret under the first key."""
        return send("POST", "encryption/rotate", EncryptionStatus, slow=True)
