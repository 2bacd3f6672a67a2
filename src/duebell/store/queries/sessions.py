"""Dashboard sessions and sign-in links."""

from msgspec import Struct

from duebell.store.rows.records import Records
from duebell.store.schema.tables import sessions
from duebell.timing.instants import DAY, MINUTE, Instant

SESSION_LIFE = 7 * DAY
LINK_LIFE = 15 * MINUTE


class Session(Struct, array_like=True, gc=False):
    id: str  # the hash of its token
    key_hash: str
    is_link: bool
    expires_at: Instant  # real time


SESSIONS = Records(sessions, Session)
