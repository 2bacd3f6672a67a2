"""Sessions stand in for a key in a browser. They live in the database, so every node honours them."""

import secrets
from typing import NamedTuple

from sqlalchemy import Connection

from duebell.rules.refusals import Refusal
from duebell.service.access.authentication import Authenticator, hash_token
from duebell.service.requests.caller import Caller, refuse_if_unavailable
from duebell.store.database import Database
from duebell.store.queries import accounts
from duebell.store.queries.installation import Moment, read_moment
from duebell.store.queries.sessions import SESSIONS, Session
from duebell.store.rows.records import PROJECTS
from duebell.store.transaction import Transaction
from duebell.timing.instants import DAY, MINUTE

SESSION_LIFE = 7 * DAY
LINK_LIFE = 15 * MINUTE


class SignedIn(NamedTuple):
    caller: Caller
    project_name: str
    moment: Moment


def new_session_token() -> str:
    return secrets.token_urlsafe(32)


async def sign_in(database: Database, authenticator: Authenticator, key: str) -> str:
    """The token of a new session."""
    key_hash = (await authenticator.admit(key)).hash
    return await refuse_if_unavailable(
        database.write(lambda transaction: _open(transaction, key_hash, is_link=False))
    )


async def new_link(database: Database) -> str:
    """A token that `follow_link` exchanges, once, for a session of the admin key."""

    def change(transaction: Transaction) -> str:
        return _open(transaction, accounts.admin_keys(transaction.connection)[0].hash, is_link=True)

    return await refuse_if_unavailable(database.write(change))


async def follow_link(database: Database, token: str) -> str:
    def link(connection: Connection) -> Session:
        found = _find(connection, token, read_moment(connection), is_link=True)
        if found is None:
            raise Refusal("unauthenticated", "This link has been used or has expired. Sign in with a key.")
        return found

    def change(transaction: Transaction) -> str:
        used = link(transaction.connection)
        SESSIONS.delete(transaction.connection, [used])
        return _open(transaction, used.key_hash, is_link=False)

    await refuse_if_unavailable(database.read(link))  # so that guesses never queue for the writer
    return await refuse_if_unavailable(database.write(change))


async def resume(database: Database, authenticator: Authenticator, token: str) -> SignedIn:
    """The key is checked every time, so a session ends with it."""

    def query(connection: Connection) -> tuple[str, str, Moment]:
        moment = read_moment(connection)
        session = _find(connection, token, moment, is_link=False)
        key = accounts.key_by_hash(connection, session.key_hash) if session else None
        project = PROJECTS.by_id(connection, key.project_id) if key else None
        if key is None or project is None:
            raise Refusal("unauthenticated", "This session has ended. Sign in again.")
        return key.hash, project.name, moment

    key_hash, project_name, moment = await refuse_if_unavailable(database.read(query))
    return SignedIn(Caller(database, await authenticator.admit_hash(key_hash)), project_name, moment)


async def sign_out(database: Database, token: str) -> None:
    def change(transaction: Transaction) -> None:
        SESSIONS.delete(transaction.connection, SESSIONS.by_ids(transaction.connection, [hash_token(token)]))

    await refuse_if_unavailable(database.write(change))


def _open(transaction: Transaction, key_hash: str, is_link: bool) -> str:
    token, real_now = new_session_token(), transaction.moment.real_now
    expires_at = real_now + (LINK_LIFE if is_link else SESSION_LIFE)
    SESSIONS.insert(transaction.connection, [Session(hash_token(token), key_hash, is_link, expires_at)])
    return token


def _find(connection: Connection, token: str, moment: Moment, is_link: bool) -> Session | None:
    found = SESSIONS.by_id(connection, hash_token(token))
    return found if found and bool(found.is_link) == is_link and found.expires_at > moment.real_now else None
