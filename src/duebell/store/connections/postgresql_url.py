"""Read a PostgreSQL URL as hosting providers hand it out. No message here may quote the password."""

import re

import psycopg
from psycopg.conninfo import conninfo_to_dict

from duebell.store.errors import StoreError

# Providers add these for Prisma and node-postgres, and libpq would refuse them.
_HINT_FOR_OTHER_CLIENTS = re.compile(
    r"(?<=[?&])((pgbouncer|supa|connection_limit|pool_timeout|uselibpqcompat)=[^&@]*|schema=public)(&|$)"
)


def connection_settings(url: str) -> dict[str, str]:
    url = _HINT_FOR_OTHER_CLIENTS.sub("", url).replace("sslmode=no-verify", "sslmode=require")
    try:
        settings = {name: str(value) for name, value in conninfo_to_dict(url).items()}
    except (psycopg.ProgrammingError, UnicodeError):
        raise _invalid() from None
    # A bare @ or / in a password leaves part of it in the host, port or name, all of which are logged.
    has_stray_text = "@" in settings.get("host", "") + settings.get("dbname", "")
    if has_stray_text or not re.fullmatch(r"[0-9,]*", settings.get("port", "")):
        raise _invalid()
    return settings


def _invalid() -> StoreError:
    return StoreError(
        "The database URL is not valid. Write postgresql://USER:PASSWORD@HOST:PORT/NAME, with special "
        "characters percent-encoded (@ as %40, / as %2F, % as %25) and only libpq's own parameters."
    )
