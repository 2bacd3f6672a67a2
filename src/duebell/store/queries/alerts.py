"""The causes that projects have yet to be told about."""

from collections import defaultdict

from msgspec.structs import astuple
from sqlalchemy import Connection, bindparam

from duebell.rules import alerts
from duebell.rules.alerts import AlertCause, AlertGroup, AlertType
from duebell.store.rows.records import ALERT_GROUPS, PROJECTS
from duebell.store.rows.sets import packed
from duebell.store.schema.tables import alert_groups
from duebell.timing.instants import Instant

BATCH = 100

_READY = packed(
    ALERT_GROUPS.select(alert_groups.c.send_at <= bindparam("now"))
    .order_by(alert_groups.c.send_at)
    .limit(BATCH)
)


def note(connection: Connection, causes: list[AlertCause], now: Instant) -> None:
    projects = PROJECTS.by_ids(connection, {cause.project_id for cause in causes})
    listeners = {each.id: each.alert_endpoint_id for each in projects if each.alert_endpoint_id}
    wanted: defaultdict[tuple[str, AlertType], list[AlertCause]] = defaultdict(list)
    for cause in causes:
        listener = listeners.get(cause.project_id)
        if listener and not alerts.is_about_alerts(cause, listener):
            wanted[cause.project_id, cause.type].append(cause)
    stored = {(each.project_id, each.type): each for each in ALERT_GROUPS.by_ids(connection, listeners)}
    for identity, members in wanted.items():
        group = stored.get(identity) or AlertGroup(*identity)
        before = astuple(group)
        alerts.gather(group, members, now)
        if identity in stored:
            ALERT_GROUPS.save(connection, before, group)
        else:
            ALERT_GROUPS.insert(connection, [group])


def ready(connection: Connection, now: Instant) -> list[AlertGroup]:
    return ALERT_GROUPS.fetch(connection, _READY, now=now)
