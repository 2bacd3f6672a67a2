"""The schema. Instants are integer milliseconds on both databases; JSON is kept as text, exactly as sent."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    false,
    text,
)

# Compared byte by byte, so that both databases sort alike and a prefix is a range.
NAME = Text().with_variant(Text(collation="C"), "postgresql")

IS_WAITING_TIME = "origin = 'schedule' AND state IN ('due', 'retry_wait')"
# Each index entry costs every call. Open attempts are found in their own tables, and an endpoint's planned
# occurrences in its queue.
IS_LISTED_BY_PROJECT = "state <> 'dispatching'"
IS_LISTED_BY_ENDPOINT = "state NOT IN ('planned', 'dispatching')"
# By an index's first column. While indexes are nearly empty, PostgreSQL reads whichever may hold the rows
# from end to end, and keeps that plan as they grow. So each has a condition of its own.
IS_OWED_BY = {
    owner: f"owed_at IS NOT NULL AND {owner} <> ''" for owner in ("project_id", "endpoint_id", "schedule_id")
}

metadata = MetaData()


def _partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    return Index(name, *columns, unique=unique, sqlite_where=text(where), postgresql_where=text(where))


installation = Table(
    "installation",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("tzdata_release", Text, nullable=False),
    Column("test_now", BigInteger),
    Column("is_restored", Boolean, nullable=False, server_default=false()),  # from a backup, and not released
    Column("database_identity", Text),  # of the PostgreSQL database that may make calls
    Column("clock", Text),  # JSON: a ClockRecord
    Column("retention_ms", BigInteger),
    Column("retention_from", BigInteger),  # real time; until then it is only assumed, and history stays
    Column("moved_to", Text),  # where copy-database took the installation
    Column("outage_ended_at", BigInteger),  # since then, reports could be taken
    Column("encryption_keys", Text, nullable=False, server_default="clear"),  # see store/keyring.py
)

projects = Table(
    "projects",
    metadata,
    Column("id", NAME, primary_key=True),
    Column("name", NAME, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("wake_at", BigInteger),  # its place in the line of projects that have work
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
    Index("projects_by_name", "name", unique=True),
    _partial_index("projects_by_wake", "wake_at", where="wake_at IS NOT NULL"),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", NAME, primary_key=True),
    Column("project_id", NAME, nullable=False),
    Column("hash", NAME, nullable=False),
    Column("scopes", Text, nullable=False),
    Column("description", Text),
    Column("is_admin", Boolean, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("is_for_metrics", Boolean, nullable=False, server_default=false()),
    Column("endpoint_id", NAME),
    Column("expires_at", BigInteger),
    Column("key_prefix", Text),
    Column("last_used_at", BigInteger),
    Index("api_keys_by_hash", "hash", unique=True),
)

endpoints = Table(
    "endpoints",
    metadata,
    Column("id", NAME, primary_key=True),
    Column("project_id", NAME, nullable=False),
    Column("url", NAME, nullable=False),
    Column("normal_url", NAME, nullable=False, server_default=""),
    Column("secret", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("updated_at", BigInteger, nullable=False),
    Column("name", NAME),
    Column("description", Text),
    Column("headers", Text, nullable=False),
    Column("secret_headers", Text, nullable=False),
    Column("secret_values", Text, nullable=False, server_default="{}"),
    Column("old_secrets", Text, nullable=False, server_default="{}"),
    Column("max_concurrency", Integer, nullable=False),
    Column("max_per_second", Integer),
    Column("circuit_breaker", Boolean, nullable=False),
    Column("paused", Boolean, nullable=False),
    Column("wake_at", BigInteger),
    Column("open_calls", Integer, nullable=False),
    Column("next_slot_us", BigInteger, nullable=False),
    Column("failures", BigInteger, nullable=False),
    Column("failed_occurrences", Text, nullable=False),
    Column("failed_schedules", Text, nullable=False),
    Column("down_since", BigInteger),
    Column("probe_at", BigInteger),
    Column("ramp", Integer),
    Column("owner", Text),
    Column("awaited_reports", Integer, nullable=False, server_default="0"),
    Column("accepted_calls", Integer, nullable=False, server_default="0"),
    Column("is_pull", Boolean, nullable=False, server_default=false()),
    Column("last_claim_at", BigInteger),
    Column("unclaimed_since", BigInteger),
    Column("parked_at", BigInteger),
    Column("hold", Text),
    Column("last_halt", Text),
    Column("halt_ended_at", BigInteger),
    Column("last_limit", Text),
    Column("limit_ended_at", BigInteger),
    Column("auth", Text),
    Column("client_certificate", Text),
    Column("alert_name", Text),
    CheckConstraint("max_concurrency > 0 AND max_per_second > 0", "endpoints_limits"),
    Index("endpoints_by_project", "project_id", "id"),
    Index("endpoints_by_url", "normal_url", "project_id", "id"),
    _partial_index("endpoints_by_name", "name", "project_id", where="name IS NOT NULL", unique=True),
    _partial_index("endpoints_by_wake", "project_id", "wake_at", where="wake_at IS NOT NULL"),
    _partial_index("endpoints_by_parking", "project_id", "parked_at", where="parked_at IS NOT NULL"),
    postgresql_with={"fillfactor": 50},  # with room beside a row, updating it leaves the indexes alone
)

schedules = Table(
    "schedules",
    metadata,
    Column("id", NAME, primary_key=True),
    Column("project_id", NAME, nullable=False),
    Column("key", NAME),
    Column("status", NAME, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("updated_at", BigInteger, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("endpoint_id", NAME, nullable=False),
    Column("kind", NAME, nullable=False),
    Column("at", BigInteger),
    Column("local_time", BigInteger),
    Column("every_seconds", Integer),
    Column("cron", Text),
    Column("time_zone", NAME),
    Column("anchor", BigInteger, nullable=False),
    Column("settings", Text, nullable=False),
    Column("has_end", Boolean, nullable=False, server_default=false()),
    Column("times_due", BigInteger, nullable=False),
    Column("started_through", BigInteger),
    Column("started_local", BigInteger),
    Column("ran_ahead", Text),
    Column("last_occurrence_id", NAME),
    Column("tzdata_version", Text, nullable=False),
    Column("zone_rules", NAME),
    Column("finished_at", BigInteger),
    Column("description", Text),
    Column("labels", Text, nullable=False),
    Column("data", Text),
    Column("plan_count", BigInteger, nullable=False, server_default="0"),
    Column("planned_through", BigInteger, nullable=False, server_default="0"),
    Column("paused_by_file", Text),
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
    Column("traceparent", Text),
    CheckConstraint(
        "status IN ('active', 'paused', 'cancelled', 'completed', 'disabled_invalid')", "schedules_status"
    ),
    CheckConstraint("kind IN ('at', 'every', 'cron')", "schedules_kind"),
    CheckConstraint(
        "(finished_at IS NOT NULL) = (status IN ('cancelled', 'completed'))", "schedules_finished"
    ),
    _partial_index("schedules_by_key", "project_id", "key", where="key IS NOT NULL", unique=True),
    Index("schedules_by_project", "project_id", "status", "kind", "id"),
    Index("schedules_by_endpoint", "endpoint_id", "status", "kind", "id"),
    _partial_index(
        "schedules_by_zone",
        "time_zone",
        "zone_rules",
        "id",
        where="zone_rules IS NOT NULL AND finished_at IS NULL",
    ),
    _partial_index("schedules_by_finish", "finished_at", where="finished_at IS NOT NULL"),
    _partial_index("schedules_by_wake", "wake_at", where="wake_at IS NOT NULL"),
    _partial_index(
        "schedules_by_calendar",
        "project_id",
        "calendar",
        "calendar_revision",
        "id",
        where="calendar IS NOT NULL AND finished_at IS NULL",
    ),
    postgresql_with={"fillfactor": 50},  # likewise: fuller pages would cost a rush a fifth of its rate
)

schedule_labels = Table(
    "schedule_labels",
    metadata,
    Column("project_id", NAME, primary_key=True),
    Column("label", NAME, primary_key=True),  # name=value
    Column("schedule_id", NAME, primary_key=True),
    sqlite_with_rowid=False,
)

occurrences = Table(
    "occurrences",
    metadata,
    Column("id", NAME, primary_key=True),
    Column("project_id", NAME, nullable=False),
    Column("schedule_id", NAME, nullable=False),
    Column("endpoint_id", NAME, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("origin", Text, nullable=False),
    Column("state", NAME, nullable=False),
    Column("planned_for", BigInteger, nullable=False),
    Column("local_time", BigInteger),
    Column("due_at", BigInteger, nullable=False),
    Column("wake_at", BigInteger),
    Column("reason", Text),
    Column("attempt_count", Integer, nullable=False),
    Column("last_outcome", Text),
    Column("missed_through", BigInteger),
    Column("settled_at", BigInteger),
    Column("replayed_as", NAME),
    Column("kept_settings", Text),
    Column("kept_data", Text),
    Column("retry_after", BigInteger),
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
    Column("last_error", Text),
    Column("traceparent", Text),
    CheckConstraint("origin IN ('schedule', 'trigger', 'replay')", "occurrences_origin"),
    CheckConstraint(
        "CASE WHEN state IN ('planned', 'retry_wait') THEN settled_at IS NULL AND wake_at IS NOT NULL "
        "WHEN state = 'due' THEN settled_at IS NULL "
        "WHEN state = 'dispatching' THEN settled_at IS NULL AND wake_at IS NULL "
        "ELSE settled_at IS NOT NULL AND wake_at IS NULL AND state IN ('succeeded', 'terminal_failed', "
        "'ambiguous', 'skipped_stale', 'skipped_overlap', 'cancelled') END",
        "occurrences_state",
    ),
    CheckConstraint("attempt_count >= 0", "occurrences_attempts"),
    _partial_index("occurrences_by_wake", "endpoint_id", "state", "wake_at", where="wake_at IS NOT NULL"),
    Index("occurrences_by_schedule", "schedule_id", "state", "planned_for", "id"),
    _partial_index(
        "occurrences_by_endpoint", "endpoint_id", "state", "planned_for", "id", where=IS_LISTED_BY_ENDPOINT
    ),
    _partial_index(
        "occurrences_by_project", "project_id", "state", "planned_for", "id", where=IS_LISTED_BY_PROJECT
    ),
    # Finds a schedule's own waiting times among any number of triggers and replays.
    _partial_index(
        "occurrences_by_waiting_time", "schedule_id", "state", "planned_for", where=IS_WAITING_TIME
    ),
    _partial_index("occurrences_by_settling", "settled_at", where="settled_at IS NOT NULL"),
    *(
        _partial_index(
            f"owed_by_{owner.removesuffix('_id')}", owner, "state", "planned_for", "id", where=where
        )
        for owner, where in IS_OWED_BY.items()
    ),
)

leases = Table(
    "leases",
    metadata,
    Column("id", NAME, primary_key=True),
    Column("occurrence_id", NAME, nullable=False),
    Column("schedule_id", NAME, nullable=False),
    Column("endpoint_id", NAME, nullable=False),
    Column("started_at", BigInteger, nullable=False),
    Column("expires_at", BigInteger, nullable=False),
    Column("left_open", Boolean, nullable=False),
    Column("project_id", NAME, nullable=False, server_default=""),
    sqlite_with_rowid=False,
)

open_attempts = Table(
    "open_attempts",
    metadata,
    Column("occurrence_id", NAME, primary_key=True),
    Column("id", NAME, nullable=False),
    Column("number", Integer, nullable=False),
    Column("project_id", NAME, nullable=False),
    Column("schedule_id", NAME, nullable=False),
    Column("endpoint_id", NAME, nullable=False),
    Column("planned_for", BigInteger, nullable=False),
    Column("report_hash", Text, nullable=False),
    Column("started_at", BigInteger, nullable=False),
    Column("ends_at", BigInteger, nullable=False),
    Column("heartbeat_ms", BigInteger),
    Column("accepted_at", BigInteger),
    Column("heartbeat_at", BigInteger),
    Column("deadline_at", BigInteger),
    Column("is_extended", Boolean, nullable=False),
    Column("message", Text),
    Column("early_result", Text),
    Column("response_status", Integer),
    Column("response_body", Text, nullable=False),
    Index("open_attempts_by_project", "project_id", "planned_for", "occurrence_id"),
    Index("open_attempts_by_endpoint", "endpoint_id", "planned_for", "occurrence_id"),
    _partial_index("open_attempts_by_deadline", "deadline_at", where="deadline_at IS NOT NULL"),
)

calendars = Table(
    "calendars",
    metadata,
    Column("id", NAME, primary_key=True),
    Column("project_id", NAME, nullable=False),
    Column("name", NAME, nullable=False),
    Column("revision", NAME, nullable=False),
    Column("dates", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("updated_at", BigInteger, nullable=False),
    Column("is_replanning", Boolean, nullable=False),
    _partial_index("calendars_by_replanning", "id", where="is_replanning"),
)

# The highest version seen for a key that has no schedule, under a hash of the key.
key_versions = Table(
    "key_versions",
    metadata,
    Column("id", NAME, primary_key=True),
    Column("version", BigInteger, nullable=False),
    Column("noted_at", BigInteger, nullable=False),
    Index("key_versions_by_age", "noted_at"),
)

sweeps = Table(
    "sweeps",
    metadata,
    Column("schedule_id", NAME, primary_key=True),
    Column("project_id", NAME, nullable=False),
    Column("state", NAME, nullable=False),
    Column("planned_for", BigInteger, nullable=False),
    Column("occurrence_id", NAME, nullable=False),
)

attempts = Table(
    "attempts",
    metadata,
    Column("occurrence_id", NAME, primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("id", NAME, nullable=False),
    Column("started_at", BigInteger, nullable=False),
    Column("duration_ms", BigInteger, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("response_status", Integer),
    Column("error", Text),
    Column("error_detail", Text),
    Column("response_body", Text, nullable=False),
    Column("accepted_at", BigInteger),
    Column("message", Text),
    Column("report_hash", Text),
)

events = Table(
    "events",
    metadata,
    Column("id", NAME, primary_key=True),
    Column("project_id", NAME, nullable=False),
    Column("type", NAME, nullable=False),
    Column("schedule_id", NAME),
    Column("created_at", BigInteger, nullable=False),
    Column("data", Text, nullable=False),
    Column("actor", Text),
    Column("subject_id", NAME),
    Column("earlier", Text),
    Index("events_by_project", "project_id", "type", "id"),
    _partial_index("events_by_schedule", "schedule_id", "type", "id", where="schedule_id IS NOT NULL"),
    Index("events_by_age", "created_at"),
    _partial_index("events_by_subject", "subject_id", "created_at", "id", where="subject_id IS NOT NULL"),
)

alert_destinations = Table(
    "alert_destinations",
    metadata,
    Column("project_id", NAME, primary_key=True),
    Column("name", NAME, primary_key=True),
    Column("format", Text, nullable=False),
    Column("endpoint_id", NAME, nullable=False),
    Column("labels", Text, nullable=False),
    Column("created_at", BigInteger, nullable=False),
    Column("updated_at", BigInteger, nullable=False),
    Column("last_at", BigInteger),
    Column("last_outcome", Text),
    Column("last_error", Text),
    Column("last_occurrence_id", NAME),
    Column("is_reported", Boolean, nullable=False, server_default=false()),
)

alert_groups = Table(
    "alert_groups",
    metadata,
    Column("project_id", NAME, primary_key=True),
    Column("destination", NAME, primary_key=True),
    Column("type", NAME, primary_key=True),
    Column("count", BigInteger, nullable=False),
    Column("causes", Text, nullable=False),
    Column("schedules", Text, nullable=False),
    Column("endpoints", Text, nullable=False),
    Column("first_at", BigInteger, nullable=False),
    Column("last_at", BigInteger, nullable=False),
    Column("send_at", BigInteger),
    Column("sent_at", BigInteger, nullable=False),
    Column("gap", BigInteger, nullable=False),
    _partial_index("alert_groups_by_sending", "send_at", where="send_at IS NOT NULL"),
)

activity = Table(
    "activity",
    metadata,
    Column("project_id", NAME, primary_key=True),
    Column("period", BigInteger, primary_key=True, autoincrement=False),
    Column("measure", NAME, primary_key=True),
    Column("count", BigInteger, nullable=False),
    Index("activity_by_age", "period"),
)

receipts = Table(
    "receipts",
    metadata,
    Column("id", NAME, primary_key=True),  # the project and its Idempotency-Key
    Column("request_hash", Text, nullable=False),
    Column("answer", Text, nullable=False),
    Column("expires_at", BigInteger, nullable=False),
    Index("receipts_by_expiry", "expires_at"),
)

sessions = Table(
    "sessions",
    metadata,
    Column("id", NAME, primary_key=True),  # the hash of a cookie, or of a sign-in link's token
    Column("key_hash", NAME, nullable=False),
    Column("is_link", Boolean, nullable=False),
    Column("expires_at", BigInteger, nullable=False),
    Index("sessions_by_expiry", "expires_at"),
)
