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
    token: str
    caller: Caller
    project_name: str
    moment: Moment


class NewSession(NamedTuple):
    token: str
    ended_tokens: list[str]


async def sign_in(
    database: Database, authenticator: Authenticator, key: str, earlier_tokens: list[str]
) -> NewSession:
    """The browser's earlier sessions end, or a later sign-out would leave them valid."""
    key_hash = (await authenticator.admit(key)).key.hash

    def change(transaction: Transaction) -> NewSession:
        return NewSession(_open(transaction, key_hash, is_link=False), _end(transaction, earlier_tokens))

    return await refuse_if_unavailable(database.write(change))


async def new_link(database: Database) -> str:
    """A token that `follow_link` exchanges, once, for a session of the admin key."""

    def change(transaction: Transaction) -> str:
        return _open(transaction, accounts.admin_keys(transaction.connection)[0].hash, is_link=True)

    return await refuse_if_unavailable(database.write(change))


async def follow_link(database: Database, token: str, earlier_tokens: list[str]) -> NewSession:
    def link(connection: Connection) -> Session:
        found = _valid(connection, [token], read_moment(connection), is_link=True).get(token)
        if found is None:
            raise Refusal("unauthenticated", "This link has been used or has expired. Sign in with a key.")
        return found

    def change(transaction: Transaction) -> NewSession:
        used = link(transaction.connection)
        SESSIONS.delete(transaction.connection, [used])
        return NewSession(_open(transaction, used.key_hash, is_link=False), _end(transaction, earlier_tokens))

    await refuse_if_unavailable(database.read(link))  # so that guesses never queue for the writer
    return await refuse_if_unavailable(database.write(change))


async def resume(database: Database, authenticator: Authenticator, tokens: list[str]) -> SignedIn | None:
    """The first of these that is a session here. Its key is checked every time, so it ends with the key."""

    def query(connection: Connection) -> tuple[str, str, str, Moment] | None:
        moment = read_moment(connection)
        for token, session in _valid(connection, tokens, moment, is_link=False).items():
            key = accounts.key_by_hash(connection, session.key_hash)
            if key and (project := PROJECTS.by_id(connection, key.project_id)):
                return token, key.hash, project.name, moment
        return None

    if not tokens or not (found := await refuse_if_unavailable(database.read(query))):
        return None
    token, key_hash, project_name, moment = found
    try:
        caller = await authenticator.admit_hash(key_hash)
    except Refusal as refusal:
        if refusal.code != "unauthenticated":
            raise
        return None
    caller.via = "dashboard"
    return SignedIn(token, caller, project_name, moment)


async def sign_out(database: Database, tokens: list[str]) -> list[str]:
    """Gives those of the tokens that were sessions here."""
    return await refuse_if_unavailable(database.write(lambda transaction: _end(transaction, tokens)))


def _open(transaction: Transaction, key_hash: str, is_link: bool) -> str:
    token, real_now = secrets.token_urlsafe(32), transaction.moment.real_now
    expires_at = real_now + (LINK_LIFE if is_link else SESSION_LIFE)
    SESSIONS.insert(transaction.connection, [Session(hash_token(token), key_hash, is_link, expires_at)])
    return token


def _end(transaction: Transaction, tokens: list[str]) -> list[str]:
    stored = _stored(transaction.connection, tokens)
    SESSIONS.delete(transaction.connection, list(stored.values()))
    return list(stored)


def _valid(connection: Connection, tokens: list[str], moment: Moment, is_link: bool) -> dict[str, Session]:
    return {
        token: session
        for token, session in _stored(connection, tokens).items()
        if bool(session.is_link) == is_link and session.expires_at > moment.real_now
    }


def _stored(connection: Connection, tokens: list[str]) -> dict[str, Session]:
    """By token, in the order given."""
    ids = {hash_token(token): token for token in tokens}
    found = {session.id: session for session in SESSIONS.by_ids(connection, ids)}
    return {token: found[id] for id, token in ids.items() if id in found}
