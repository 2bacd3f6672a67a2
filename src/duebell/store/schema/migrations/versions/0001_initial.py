"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "activity",
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("period", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("measure", NAME, nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "period", "measure"),
    )
    op.create_index("activity_by_age", "activity", ["period"])
    op.create_table(
        "alert_groups",
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("type", NAME, nullable=False),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.Column("schedules", sa.Text(), nullable=False),
        sa.Column("endpoints", sa.Text(), nullable=False),
        sa.Column("first_at", sa.BigInteger(), nullable=False),
        sa.Column("last_at", sa.BigInteger(), nullable=False),
        sa.Column("send_at", sa.BigInteger()),
        sa.Column("sent_at", sa.BigInteger(), nullable=False),
        sa.Column("gap", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "type"),
    )
    op.create_index(
        "alert_groups_by_sending",
        "alert_groups",
        ["send_at"],
        sqlite_where=sa.text("send_at IS NOT NULL"),
        postgresql_where=sa.text("send_at IS NOT NULL"),
    )
    op.create_table(
        "api_keys",
        sa.Column("id", NAME, nullable=False),
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("hash", NAME, nullable=False),
        sa.Column("scopes", sa.Text(), nullable=False),
        sa.Column("description", sa.Text()),
        sa.Column("is_admin", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("api_keys_by_hash", "api_keys", ["hash"], unique=True)
    op.create_table(
        "attempts",
        sa.Column("occurrence_id", NAME, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("id", NAME, nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("duration_ms", sa.BigInteger(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("response_status", sa.Integer()),
        sa.Column("error", sa.Text()),
        sa.Column("error_detail", sa.Text()),
        sa.Column("response_body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("occurrence_id", "number"),
    )
    op.create_table(
        "endpoints",
        sa.Column("id", NAME, nullable=False),
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("url", NAME, nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.Column("name", NAME),
        sa.Column("description", sa.Text()),
        sa.Column("headers", sa.Text(), nullable=False),
        sa.Column("secret_headers", sa.Text(), nullable=False),
        sa.Column("old_secret", sa.Text()),
        sa.Column("old_secret_until", sa.BigInteger()),
        sa.Column("max_concurrency", sa.Integer(), nullable=False),
        sa.Column("max_per_second", sa.Integer()),
        sa.Column("circuit_breaker", sa.Boolean(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("wake_at", sa.BigInteger()),
        sa.Column("open_calls", sa.Integer(), nullable=False),
        sa.Column("next_slot_us", sa.BigInteger(), nullable=False),
        sa.Column("failures", sa.BigInteger(), nullable=False),
        sa.Column("failed_occurrences", sa.Text(), nullable=False),
        sa.Column("failed_schedules", sa.Text(), nullable=False),
        sa.Column("down_since", sa.BigInteger()),
        sa.Column("probe_at", sa.BigInteger()),
        sa.Column("ramp", sa.Integer()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(
        "endpoints_by_name",
        "endpoints",
        ["name", "project_id"],
        unique=True,
        sqlite_where=sa.text("name IS NOT NULL"),
        postgresql_where=sa.text("name IS NOT NULL"),
    )
    op.create_index("endpoints_by_project", "endpoints", ["project_id", "id"])
    op.create_index("endpoints_by_url", "endpoints", ["url", "project_id"])
    op.create_index(
        "endpoints_by_wake",
        "endpoints",
        ["wake_at"],
        sqlite_where=sa.text("wake_at IS NOT NULL"),
        postgresql_where=sa.text("wake_at IS NOT NULL"),
    )
    op.create_table(
        "events",
        sa.Column("id", NAME, nullable=False),
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("type", NAME, nullable=False),
        sa.Column("schedule_id", NAME),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("events_by_age", "events", ["created_at"])
    op.create_index("events_by_project", "events", ["project_id", "type", "id"])
    op.create_index(
        "events_by_schedule",
        "events",
        ["schedule_id", "type", "id"],
        sqlite_where=sa.text("schedule_id IS NOT NULL"),
        postgresql_where=sa.text("schedule_id IS NOT NULL"),
    )
    op.create_table(
        "installation",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("tzdata_version", sa.Text(), nullable=False),
        sa.Column("test_now", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "leases",
        sa.Column("id", NAME, nullable=False),
        sa.Column("occurrence_id", NAME, nullable=False),
        sa.Column("schedule_id", NAME, nullable=False),
        sa.Column("endpoint_id", NAME, nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.Column("left_open", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "occurrences",
        sa.Column("id", NAME, nullable=False),
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("schedule_id", NAME, nullable=False),
        sa.Column("endpoint_id", NAME, nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("state", NAME, nullable=False),
        sa.Column("planned_for", sa.BigInteger(), nullable=False),
        sa.Column("local_time", sa.BigInteger()),
        sa.Column("due_at", sa.BigInteger(), nullable=False),
        sa.Column("wake_at", sa.BigInteger()),
        sa.Column("reason", sa.Text()),
        sa.Column("attempt_count", sa.Integer(), nullable=False),
        sa.Column("last_outcome", sa.Text()),
        sa.Column("missed_through", sa.BigInteger()),
        sa.Column("settled_at", sa.BigInteger()),
        sa.Column("replayed_as", NAME),
        sa.Column("kept_settings", sa.Text()),
        sa.Column("kept_data", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("occurrences_by_endpoint", "occurrences", ["endpoint_id", "state", "planned_for", "id"])
    op.create_index("occurrences_by_project", "occurrences", ["project_id", "state", "planned_for", "id"])
    op.create_index("occurrences_by_schedule", "occurrences", ["schedule_id", "state", "planned_for", "id"])
    op.create_index(
        "occurrences_by_settling",
        "occurrences",
        ["settled_at"],
        sqlite_where=sa.text("settled_at IS NOT NULL"),
        postgresql_where=sa.text("settled_at IS NOT NULL"),
    )
    op.create_index(
        "occurrences_by_wake",
        "occurrences",
        ["endpoint_id", "state", "wake_at"],
        sqlite_where=sa.text("wake_at IS NOT NULL"),
        postgresql_where=sa.text("wake_at IS NOT NULL"),
    )
    op.create_table(
        "projects",
        sa.Column("id", NAME, nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("alert_endpoint_id", NAME),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("projects_by_name", "projects", ["name"], unique=True)
    op.create_table(
        "receipts",
        sa.Column("id", NAME, nullable=False),
        sa.Column("request_hash", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("receipts_by_expiry", "receipts", ["expires_at"])
    op.create_table(
        "schedule_labels",
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("label", NAME, nullable=False),
        sa.Column("schedule_id", NAME, nullable=False),
        sa.PrimaryKeyConstraint("project_id", "label", "schedule_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "schedules",
        sa.Column("id", NAME, nullable=False),
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("key", NAME),
        sa.Column("status", NAME, nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("updated_at", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("endpoint_id", NAME, nullable=False),
        sa.Column("kind", NAME, nullable=False),
        sa.Column("at", sa.BigInteger()),
        sa.Column("local_time", sa.BigInteger()),
        sa.Column("every_seconds", sa.Integer()),
        sa.Column("cron", sa.Text()),
        sa.Column("time_zone", NAME),
        sa.Column("anchor", sa.BigInteger(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.Column("times_due", sa.BigInteger(), nullable=False),
        sa.Column("started_through", sa.BigInteger()),
        sa.Column("started_local", sa.BigInteger()),
        sa.Column("last_occurrence_id", NAME),
        sa.Column("tzdata_version", sa.Text(), nullable=False),
        sa.Column("zone_rules", NAME),
        sa.Column("finished_at", sa.BigInteger()),
        sa.Column("description", sa.Text()),
        sa.Column("labels", sa.Text(), nullable=False),
        sa.Column("data", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("schedules_by_endpoint", "schedules", ["endpoint_id", "status", "kind", "id"])
    op.create_index(
        "schedules_by_finish",
        "schedules",
        ["finished_at"],
        sqlite_where=sa.text("finished_at IS NOT NULL"),
        postgresql_where=sa.text("finished_at IS NOT NULL"),
    )
    op.create_index(
        "schedules_by_key",
        "schedules",
        ["project_id", "key"],
        unique=True,
        sqlite_where=sa.text("key IS NOT NULL"),
        postgresql_where=sa.text("key IS NOT NULL"),
    )
    op.create_index("schedules_by_project", "schedules", ["project_id", "status", "kind", "id"])
    op.create_index(
        "schedules_by_zone",
        "schedules",
        ["time_zone", "zone_rules", "id"],
        sqlite_where=sa.text("zone_rules IS NOT NULL AND finished_at IS NULL"),
        postgresql_where=sa.text("zone_rules IS NOT NULL AND finished_at IS NULL"),
    )
    op.create_table(
        "sessions",
        sa.Column("id", NAME, nullable=False),
        sa.Column("key_hash", NAME, nullable=False),
        sa.Column("is_link", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("sessions_by_expiry", "sessions", ["expires_at"])
    if op.get_bind().dialect.name == "postgresql":
        # A rush rewrites whole pages of these. With room beside each row, their indexes are left alone.
        for table in ("endpoints", "schedules"):
            op.execute(f"ALTER TABLE {table} SET (fillfactor = 50)")
