"""A notice is a one-shot, which is signed, retried and recorded like any other."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import msgspec

from duebell.definition.defaults import ONE_SHOT_DEFAULTS
from duebell.definition.reading import Definition
from duebell.definition.stored_json import read_or
from duebell.rules.alert_destinations import Destination
from duebell.rules.alert_messages import AlertFacts, mail_message, slack_message
from duebell.rules.alerts import MOST_CAUSES, AlertGroup
from duebell.rules.context import Context
from duebell.rules.schedules import definitions
from duebell.rules.schedules.agenda import Agenda
from duebell.timing.instants import DAY, SECOND, Instant, format_instant
from duebell.timing.recurrence import At

_SETTINGS = ONE_SHOT_DEFAULTS._replace(body="data", max_staleness_seconds=30 * DAY // SECOND, is_alert=True)


def notice(
    group: AlertGroup, destination: Destination, endpoint_names: Mapping[str, str | None], context: Context
) -> Agenda:
    project = context.project(group.project_id)
    causes = Counter(read_or(group.causes, dict[str, int], {})).most_common(MOST_CAUSES)
    facts = AlertFacts(
        group.type,
        project.name if project else group.project_id,
        group.count,
        group.first_at,
        group.last_at,
        list(read_or(group.schedules, dict, {}).items()),
        [(id, endpoint_names.get(id)) for id in read_or(group.endpoints, list[str], [])],
        causes,
        context.public_url,
        causes[0][0].partition(": ")[0] if causes and group.type == "destination.failed" else None,
    )
    if destination.format == "json":
        body: Mapping[str, Any] = _json_message(facts, group.project_id, context.now)
    else:
        body = slack_message(facts) if destination.format == "slack" else mail_message(facts)
    settings = _SETTINGS._replace(alert_name=destination.name)
    definition = Definition(
        At(context.now),
        destination.endpoint_id,
        settings._replace(max_attempts=1) if group.type == "test" else settings,
        description=f"Alert: {group.type} ({group.count})",
        labels='{"duebell":"alert"}',
        data=msgspec.json.encode(body).decode(),
    )
    return definitions.create(group.project_id, None, definition, False, context)


def _json_message(facts: AlertFacts, project_id: str, now: Instant) -> dict[str, Any]:
    return {
        "type": f"alert.{facts.type}",
        "timestamp": format_instant(now),
        "data": {
            "project": project_id,
            "count": facts.count,
            "firstAt": format_instant(facts.first_at),
            "lastAt": format_instant(facts.last_at),
            "schedules": [{"id": id, "key": key} for id, key in facts.schedules],
            "endpoints": [id for id, _ in facts.endpoints],
            "causes": [{"detail": detail, "count": count} for detail, count in facts.causes],
        },
    }
