"""Turn a bearer token into a caller, and hold each key to its request rate."""

import asyncio
import hashlib
import math
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import monotonic

from sqlalchemy import Connection

from duebell.definition.text import is_name
from duebell.rules.projects import ApiKey, Project
from duebell.rules.refusals import Refusal
from duebell.service.requests.caller import Caller, refuse_if_unavailable
from duebell.store.database import Database
from duebell.store.errors import Unavailable
from duebell.store.queries import accounts
from duebell.store.queries.installation import Moment, read_moment
from duebell.store.rows.records import PROJECTS
from duebell.timing.instants import HOUR

# How long another node may go on honouring a revoked key.
TRUST_SECONDS = 1.0
NOTING_SECONDS = 0.5


def new_token() -> str:
    return "dbk_" + secrets.token_urlsafe(32)


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


@dataclass(slots=True)
class _Known:
    key: ApiKey
    project: Project
    checked_at: float
    trusted_until: float
    allowance: float  # requests that it may still make at once
    counted_at: float


class Authenticator:
    def __init__(
        self,
        database: Database,
        new_caller: Callable[[ApiKey, Project], Caller],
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
        database.on_clock_move.append(self._distrust_all)  # keys expire by the scheduling clock

    async def admit(self, token: str, project_ref: str | None = None) -> Caller:
        return await self.admit_hash(hash_token(token), project_ref)

    async def admit_hash(self, hash: str, project_ref: str | None = None) -> Caller:
        """`project_ref` names a project to act in, which only the admin key may choose."""
        known = self._known.get(hash)
        if known is None or known.trusted_until <= self._timer() or known.checked_at <= self._revoked_at:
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
        if project_ref in (None, known.project.id, known.project.name):
            return self._new_caller(known.key, known.project)
        if not known.key.is_admin:
            raise Refusal(
                "forbidden", "Only the admin key may act in another project. Remove Duebell-Project."
            )
        entered = self._database.read(partial(require_project, ref=project_ref or ""))
        return self._new_caller(known.key, await refuse_if_unavailable(entered))

    def _distrust_all(self) -> None:
        """After a revocation, so that it holds at once on this node, even against a look-up under way."""
        self._revoked_at = self._timer()

    async def _look_up(self, hash: str) -> _Known:
        asked_at = self._timer()
        key, project, moment = await refuse_if_unavailable(self._database.read(partial(_read_key, hash)))
        life_ms = math.inf if key is None or key.expires_at is None else key.expires_at - moment.now
        if key is None or project is None or life_ms <= 0:
            self._known.pop(hash, None)
            why = "has expired" if life_ms <= 0 else "is unknown or revoked"
            raise Refusal("unauthenticated", f"This key {why}. Send a valid one as a Bearer token.")
        known = self._known.setdefault(hash, _Known(key, project, asked_at, 0, self._rate, asked_at))
        hour = moment.now - moment.now % HOUR
        is_noted = known.key.last_used_at == hour or key.last_used_at == hour
        key.last_used_at = hour
        known.key, known.project, known.checked_at = key, project, asked_at
        known.trusted_until = asked_at + min(TRUST_SECONDS, life_ms / 1000)
        if not is_noted:  # a busy or read-only database must not refuse the request
            with suppress(Unavailable, TimeoutError):
                async with asyncio.timeout(NOTING_SECONDS):
                    await self._database.write(lambda each: accounts.note_use(each.connection, key.id, hour))
        return known


def require_project(connection: Connection, ref: str) -> Project:
    project = accounts.find_project(connection, ref) if is_name(ref) else None
    if project is None:
        raise Refusal("not_found", "There is no such project. GET /v1/projects lists them.")
    return project


def _read_key(hash: str, connection: Connection) -> tuple[ApiKey | None, Project | None, Moment]:
    key = accounts.key_by_hash(connection, hash)
    return key, PROJECTS.by_id(connection, key.project_id) if key else None, read_moment(connection)
