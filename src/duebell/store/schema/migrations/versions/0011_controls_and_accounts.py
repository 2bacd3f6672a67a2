"""Calendars and controls, what is owed and who did what, and the limits of projects and keys."""

import base64
import zlib
from typing import Any

import msgspec
from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, Text, false, text

revision = "0011"
down_revision = "0010"

NAME = Text().with_variant(Text(collation="C"), "postgresql")
COLUMNS: dict[str, list[Column[Any]]] = {
    "projects": [
        Column("max_schedules", BigInteger),
        Column("max_endpoints", BigInteger),
        Column("max_per_second", Integer),
        Column("max_concurrency", Integer),
        Column("suspended", Boolean, nullable=False, server_default=false()),
        Column("allowed_destinations", Text),
        Column("live_schedules", BigInteger, nullable=False, server_default="0"),
        Column("endpoints", BigInteger, nullable=False, server_default="0"),
        Column("open_calls", BigInteger, nullable=False, server_default="0"),
        Column("next_slot_us", BigInteger, nullable=False, server_default="0"),
        Column("has_parked_endpoints", Boolean, nullable=False, server_default=false()),
    ],
    "api_keys": [
        Column("expires_at", BigInteger),
        Column("key_prefix", Text),
        Column("last_used_at", BigInteger),
    ],
    "endpoints": [
        Column("parked_at", BigInteger),
        Column("hold", Text),
        Column("last_halt", Text),
        Column("halt_ended_at", BigInteger),
        Column("last_limit", Text),
        Column("limit_ended_at", BigInteger),
    ],
    "schedules": [
        Column("paused_until", BigInteger),
        Column("stop", Text),
        Column("wake_at", BigInteger),
        Column("calendar", NAME),
        Column("calendar_revision", NAME),
        Column("is_past_calendar", Boolean, nullable=False, server_default=false()),
        Column("started_match", BigInteger),
        Column("passed_match", BigInteger),
        Column("started_day", Integer),
        Column("skips", Text),
        Column("unskipped_due_at", BigInteger),
        Column("version", BigInteger),
        Column("has_requested_runs", Boolean, nullable=False, server_default=false()),
        Column("last_run_for", BigInteger),
        Column("last_run_state", Text),
    ],
    "occurrences": [
        Column("match", BigInteger),
        Column("shown_locally", Text),
        Column("own_data", Text),
        Column("is_backfill", Boolean, nullable=False, server_default=false()),
        Column("replay_of", NAME),
        Column("held_by", Text),
        Column("late_rule", Text),
        Column("missed_count", BigInteger),
        Column("owed_at", BigInteger),
        Column("dismissed_at", BigInteger),
    ],
    "events": [Column("actor", Text), Column("subject_id", NAME), Column("earlier", Text)],
}
PARTIAL_INDEXES = [
    ("endpoints_by_parking", "endpoints", ["project_id", "parked_at"], "parked_at IS NOT NULL"),
    ("schedules_by_wake", "schedules", ["wake_at"], "wake_at IS NOT NULL"),
    (
        "schedules_by_calendar",
        "schedules",
        ["project_id", "calendar", "calendar_revision", "id"],
        "calendar IS NOT NULL AND finished_at IS NULL",
    ),
    *(
        (
            f"owed_by_{owner}",
            "occurrences",
            [f"{owner}_id", "state", "planned_for", "id"],
            f"owed_at IS NOT NULL AND {owner}_id <> ''",
        )
        for owner in ("project", "endpoint", "schedule")
    ),
    ("events_by_subject", "events", ["subject_id", "created_at", "id"], "subject_id IS NOT NULL"),
    ("calendars_by_replanning", "calendars", ["id"], "is_replanning"),
]
ENDED_BADLY = "({0}.state IN ('terminal_failed', 'ambiguous', 'skipped_overlap') OR {0}.reason = 'late')"
OTHER = (
    "SELECT 1 FROM occurrences other WHERE other.schedule_id = occurrences.schedule_id "
    "AND other.planned_for = occurrences.planned_for AND other.state IN"
)


def upgrade() -> None:
    for table, columns in COLUMNS.items():
        for column in columns:
            op.add_column(table, column._copy())
    op.create_table(
        "calendars",
        Column("id", NAME, primary_key=True),
        Column("project_id", NAME, nullable=False),
        Column("name", NAME, nullable=False),
        Column("revision", NAME, nullable=False),
        Column("dates", Text, nullable=False),
        Column("created_at", BigInteger, nullable=False),
        Column("updated_at", BigInteger, nullable=False),
        Column("is_replanning", Boolean, nullable=False),
    )
    op.create_table(
        "key_versions",
        Column("id", NAME, primary_key=True),
        Column("version", BigInteger, nullable=False),
        Column("noted_at", BigInteger, nullable=False),
    )
    op.create_index("key_versions_by_age", "key_versions", ["noted_at"])
    _count_what_projects_hold()
    _mark_what_is_owed()
    _note_last_runs()
    _take_text_out_of_receipts()
    # These changed when a schedule ran, and did not keep what it was before.
    op.execute(
        "UPDATE events SET subject_id = schedule_id WHERE type IN ('schedule.replaced', 'schedule.paused', "
        "'schedule.resumed', 'schedule.cancelled', 'schedule.disabled_invalid')"
    )
    for name, table, keys, where in PARTIAL_INDEXES:
        op.create_index(name, table, keys, sqlite_where=text(where), postgresql_where=text(where))
    _note_stops()


def _count_what_projects_hold() -> None:
    op.execute(
        "UPDATE projects SET live_schedules = (SELECT count(*) FROM schedules WHERE project_id = projects.id "
        "AND status IN ('active', 'paused', 'disabled_invalid')), "
        "endpoints = (SELECT count(*) FROM endpoints WHERE project_id = projects.id), "
        "open_calls = (SELECT coalesce(sum(open_calls), 0) FROM endpoints WHERE project_id = projects.id)"
    )


def _mark_what_is_owed() -> None:
    op.execute(
        "UPDATE schedules SET has_requested_runs = true "
        "WHERE id IN (SELECT schedule_id FROM occurrences WHERE origin <> 'schedule')"
    )
    op.execute(
        "UPDATE occurrences SET replay_of = original.id FROM occurrences original "
        "WHERE original.replayed_as = occurrences.id"
    )
    op.execute(
        f"UPDATE occurrences SET owed_at = 1 WHERE {ENDED_BADLY.format('occurrences')} "
        f"AND NOT EXISTS ({OTHER} ('succeeded', 'planned', 'due', 'dispatching', 'retry_wait')) "
        f"AND NOT EXISTS ({OTHER} ('terminal_failed', 'ambiguous', 'skipped_overlap', 'skipped_stale') "
        f"AND {ENDED_BADLY.format('other')} "
        "AND (other.settled_at, other.id) > (occurrences.settled_at, occurrences.id))"
    )


def _note_last_runs() -> None:
    has_run = f"(attempt_count > 0 OR {ENDED_BADLY.format('occurrences')})"
    op.execute(
        "UPDATE schedules SET (last_run_for, last_run_state) = (SELECT planned_for, "
        "CASE state WHEN 'dispatching' THEN 'succeeded' ELSE state END FROM occurrences "
        f"WHERE schedule_id = schedules.id AND {has_run} ORDER BY planned_for DESC, due_at DESC LIMIT 1) "
        f"WHERE id IN (SELECT schedule_id FROM occurrences WHERE {has_run})"
    )


def _note_stops() -> None:
    """When each was paused, cancelled or disabled, which must outlive the event."""
    op.execute(
        text(
            "UPDATE schedules SET stop = (SELECT :a || id || :b || created_at || :c FROM events "
            "WHERE schedule_id = schedules.id AND type = 'schedule.' || schedules.status "
            "ORDER BY id DESC LIMIT 1) WHERE status IN ('paused', 'cancelled', 'disabled_invalid')"
        ).bindparams(a='{"event_id":"', b='","at":', c=',"actor":null}')
    )


def _take_text_out_of_receipts() -> None:
    """So that deleting a schedule leaves none of its text behind. A repeat takes it from the schedule."""
    connection, after = op.get_bind(), ""
    page = text("SELECT id, answer FROM receipts WHERE id > :after ORDER BY id LIMIT 200")
    while rows := connection.execute(page, {"after": after}).all():
        changed = [{"id": id, "answer": _without_text(answer)} for id, answer in rows]
        connection.execute(text("UPDATE receipts SET answer = :answer WHERE id = :id"), changed)
        after = rows[-1][0]


def _without_text(stored: str) -> str:
    try:
        answer = msgspec.json.Decoder(float_hook=str).decode(zlib.decompress(base64.b64decode(stored)))
    except (ValueError, zlib.error):  # damaged, which must not stop the upgrade
        return stored
    for each in (answer, *answer.get("results", ())):
        schedule = each.get("schedule") or {}
        for holder in (schedule, schedule.get("definition", {})):
            for name in ("description", "labels", "data"):
                holder.pop(name, None)
    return base64.b64encode(zlib.compress(msgspec.json.encode(answer), 1)).decode()
