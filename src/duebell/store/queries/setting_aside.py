"""Put off a row's next turn without loading it, since loading it may be what fails."""

from sqlalchemy import Connection, update

from duebell.store.schema.tables import endpoints, occurrences, projects
from duebell.timing.instants import Instant

# By how a row's id starts.
_WAKES = {"occ": occurrences.c.wake_at, "ep": endpoints.c.wake_at}


def put_off(connection: Connection, id: str, until: Instant) -> None:
    wake = _WAKES.get(id.partition("_")[0], projects.c.wake_at)
    connection.execute(
        update(wake.table).where(wake.table.c.id == id, wake.is_not(None)).values({wake: until})
    )
