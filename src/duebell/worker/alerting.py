"""Send the alert notices that are ready."""

from msgspec.structs import astuple
from sqlalchemy import Connection

from duebell.definition.stored_json import read_or
from duebell.rules.alert_notices import notice
from duebell.rules.alerts import empty
from duebell.rules.endpoints.urls import origin
from duebell.store.database import Database
from duebell.store.queries import alerts
from duebell.store.queries.installation import read_moment
from duebell.store.rows.records import ALERT_GROUPS, ENDPOINTS
from duebell.store.transaction import Transaction


async def alert_once(database: Database) -> float:
    project_ids = await database.read(_projects_with_notices)
    if not project_ids:
        return 2.0
    await database.write(_send_ready, *project_ids)
    return 0.01


def _projects_with_notices(connection: Connection) -> list[str]:
    return [group.project_id for group in alerts.ready(connection, read_moment(connection).now)]


def _send_ready(transaction: Transaction) -> None:
    connection = transaction.connection
    for group in alerts.ready(connection, transaction.context.now):
        if not transaction.holds(group.project_id):
            continue
        if destination := alerts.find_destination(connection, group.project_id, group.destination):
            endpoints = ENDPOINTS.by_ids(connection, read_or(group.endpoints, list[str], []))
            names = {each.id: each.name or origin(each.url) for each in endpoints}
            transaction.add(notice(group, destination, names, transaction.context))
            before = astuple(group)
            empty(group, transaction.context.now)
            ALERT_GROUPS.save(connection, before, group)
        else:
            ALERT_GROUPS.delete(connection, [group])
