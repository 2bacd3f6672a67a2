"""The causes that projects have yet to be told about."""

from collections import defaultdict
from collections.abc import Collection
from itertools import product

from msgspec.structs import astuple
from sqlalchemy import Connection, bindparam

from duebell.rules import alerts
from duebell.rules.alert_destinations import Destination, note_delivery
from duebell.rules.alerts import AlertCause, AlertGroup, AlertType
from duebell.rules.occurrences.occurrence import Occurrence
from duebell.store.rows.records import ALERT_GROUPS, DESTINATIONS
from duebell.store.rows.sets import Packed
from duebell.store.schema.tables import alert_groups
from duebell.timing.instants import Instant

BATCH = 100

_READY = Packed(
    ALERT_GROUPS.select(alert_groups.c.send_at <= bindparam("now"))
    .order_by(alert_groups.c.send_at)
    .limit(BATCH)
)


def destinations_of(connection: Connection, project_ids: Collection[str]) -> list[Destination]:
    return sorted(DESTINATIONS.by_ids(connection, project_ids), key=lambda each: each.name)


def find_destination(connection: Connection, project_id: str, name: str) -> Destination | None:
    return next((each for each in destinations_of(connection, [project_id]) if each.name == name), None)


def note(connection: Connection, causes: list[AlertCause], now: Instant) -> None:
    destinations = destinations_of(connection, {cause.project_id for cause in causes})
    wanted: defaultdict[tuple[str, str, AlertType], list[AlertCause]] = defaultdict(list)
    for destination, cause in product(destinations, causes):
        if cause.project_id == destination.project_id and alerts.concerns(cause, destination):
            wanted[cause.project_id, destination.name, cause.type].append(cause)
    groups = ALERT_GROUPS.by_ids(connection, {project_id for project_id, _, _ in wanted})
    stored = {(each.project_id, each.destination, each.type): each for each in groups}
    for identity, members in wanted.items():
        group = stored.get(identity) or AlertGroup(*identity)
        before = astuple(group)
        alerts.gather(group, members, now)
        if identity in stored:
            ALERT_GROUPS.save(connection, before, group)
        else:
            ALERT_GROUPS.insert(connection, [group])


def note_deliveries(
    connection: Connection, notices: list[tuple[str, Occurrence]], now: Instant
) -> list[AlertCause]:
    """Gives a cause for each destination that has now turned out to be broken."""
    causes = []
    for destination in destinations_of(connection, {notice.project_id for _, notice in notices}):
        before = astuple(destination)
        for name, notice in notices:
            is_its_own = (name, notice.endpoint_id) == (destination.name, destination.endpoint_id)
            if is_its_own and note_delivery(destination, notice, now):
                causes.append(alerts.cause_in_destination(destination))
        DESTINATIONS.save(connection, before, destination)
    return causes


def ready(connection: Connection, now: Instant) -> list[AlertGroup]:
    return ALERT_GROUPS.fetch(connection, _READY, now=now)
