"""The keys under which secrets are stored. The recipe is Fernet's, from `cryptography`."""

import base64
import hashlib
from collections.abc import Sequence
from functools import lru_cache

from sqlalchemy import Connection

SEALED = "enc:"
CLEAR = "clear"  # in place of a key's fingerprint, for secrets that are stored as they are
RETIRED = "-"  # before a fingerprint: secrets may still be under that key, and no node may write with it
_NO_SECRET = (None, "{}")


class Keyring:
    def __init__(self, keys: Sequence[str] = ()) -> None:
        """The first key writes. With none, secrets are stored as they are."""
        derived = [_derive(key) for key in keys]
        self.fingerprints = [hashlib.sha256(each).hexdigest()[:12] for each in derived]
        self.writes_with = self.fingerprints[0] if keys else CLEAR
        self._fernet = None
        if keys:
            from cryptography.fernet import Fernet, MultiFernet  # spares the others its time and memory

            self._fernet = MultiFernet([Fernet(base64.urlsafe_b64encode(each)) for each in derived])
        # A rush reads its endpoints in every turn.
        self.open_again = lru_cache(maxsize=65_536)(self.open)

    @staticmethod
    def of(connection: Connection) -> "Keyring | None":
        """None for work that copies secrets without reading them."""
        keyring: Keyring | None = connection.info["keyring"]
        return keyring

    def seal(self, text: str | None) -> str | None:
        if self._fernet is None or text is None or text in _NO_SECRET:
            return text
        return SEALED + self._fernet.encrypt(text.encode()).decode()

    def open(self, text: str) -> str:
        """What no key opens stays sealed, and so reads as damaged."""
        if self._fernet is None:
            return text
        from cryptography.fernet import InvalidToken

        try:
            return self._fernet.decrypt(text.removeprefix(SEALED)).decode()
        except (InvalidToken, ValueError):
            return text

    def lacks(self, in_use: Sequence[str]) -> str | None:
        """Why it cannot read all that is stored under these fingerprints, if it cannot."""
        if missing := sorted({each.removeprefix(RETIRED) for each in in_use} - {CLEAR, *self.fingerprints}):
            return f"Its secrets are under the key {missing[0]}. Add that key to DUEBELL_ENCRYPTION_KEY."
        return None

    def conflict_with(self, in_use: Sequence[str]) -> str | None:
        """Why a running node must stop: the keys have changed since it started."""
        if self.writes_with not in in_use:
            return (
                "Its encryption key has changed. Restart this node with the others' DUEBELL_ENCRYPTION_KEY."
            )
        return self.lacks(in_use)


def _derive(key: str) -> bytes:
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    return HKDF(SHA256(), 32, None, b"duebell secrets").derive(key.encode())
