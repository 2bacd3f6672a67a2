"""Send the alert notices that are ready."""

from msgspec.structs import astuple
from sqlalchemy import Connection

from duebell.rules.alerts import send
from duebell.store.database import Database
from duebell.store.queries import alerts
from duebell.store.queries.installation import read_moment
from duebell.store.rows.records import ALERT_GROUPS, PROJECTS
from duebell.store.transaction import Transaction


async def alert_once(database: Database) -> float:
    if await database.read(_is_needed):
        await database.write(_send_ready)
    return 2.0


def _is_needed(connection: Connection) -> bool:
    send_at = alerts.first_sending(connection)
    return send_at is not None and send_at <= read_moment(connection).now


def _send_ready(transaction: Transaction) -> None:
    connection = transaction.connection
    for group in alerts.ready(connection, transaction.context.now):
        project = PROJECTS.by_id(connection, group.project_id)
        if project and project.alert_endpoint_id:
            before = astuple(group)
            transaction.add(send(group, project.alert_endpoint_id, transaction.context))
            ALERT_GROUPS.save(connection, before, group)
