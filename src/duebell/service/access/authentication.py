"""Turn a bearer token into a caller, and hold each key to its request rate."""

import hashlib
import math
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from duebell.rules.projects import ApiKey
from duebell.rules.refusals import Refusal
from duebell.service.requests.caller import Caller, refuse_if_unavailable
from duebell.store.database import Database
from duebell.store.queries import accounts

# How long another node may go on honouring a revoked key.
TRUST_SECONDS = 1.0


def new_token() -> str:
    return "dbk_" + secrets.token_urlsafe(32)


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@dataclass(slots=True)
class _Known:
    key: ApiKey
    checked_at: float
    allowance: float  # requests that it may still make at once
    counted_at: float


class Authenticator:
    def __init__(
        self,
        database: Database,
        new_caller: Callable[[ApiKey], Caller],
        requests_per_second: int,
        timer: Callable[[], float] = monotonic,
    ) -> None:
        self._database = database
        self._new_caller = new_caller
        self._rate = requests_per_second
        self._timer = timer
        self._known: dict[str, _Known] = {}
        self._revoked_at = -math.inf
        database.on_revoke = self._distrust_all

    async def admit(self, token: str) -> Caller:
        return await self.admit_hash(hash_token(token))

    async def admit_hash(self, hash: str) -> Caller:
        known = self._known.get(hash)
        if known is None or known.checked_at <= max(self._timer() - TRUST_SECONDS, self._revoked_at):
            known = await self._look_up(hash)
        now = self._timer()
        known.allowance = min(self._rate, known.allowance + (now - known.counted_at) * self._rate)
        known.counted_at = now
        if known.allowance < 1:
            raise Refusal(
                "rate_limited",
                f"This key may make {self._rate:,} requests a second. "
                "Slow down, use /v1/batch, or raise --rate-limit.",
            )
        known.allowance -= 1
        return self._new_caller(known.key)

    def _distrust_all(self) -> None:
        """After a revocation, so that it holds at once on this node, even against a look-up under way."""
        self._revoked_at = self._timer()

    async def _look_up(self, hash: str) -> _Known:
        asked_at = self._timer()
        key = await refuse_if_unavailable(
            self._database.read(lambda connection: accounts.key_by_hash(connection, hash))
        )
        if key is None:
            self._known.pop(hash, None)
            raise Refusal(
                "unauthenticated", "This key is unknown or revoked. Send a valid one as a Bearer token."
            )
        known = self._known.setdefault(hash, _Known(key, asked_at, self._rate, asked_at))
        known.key, known.checked_at = key, asked_at
        return known
