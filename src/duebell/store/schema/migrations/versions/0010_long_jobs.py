"""Attempts that are reported on, and pull endpoints."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Integer, Text, false, text

revision = "0010"
down_revision = "0009"

NAME = Text().with_variant(Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("installation", Column("outage_ended_at", BigInteger))
    op.add_column("api_keys", Column("endpoint_id", NAME))
    op.add_column("endpoints", Column("awaited_reports", Integer, nullable=False, server_default="0"))
    op.add_column("endpoints", Column("accepted_calls", Integer, nullable=False, server_default="0"))
    op.add_column("endpoints", Column("is_pull", Boolean, nullable=False, server_default=false()))
    op.add_column("endpoints", Column("last_claim_at", BigInteger))
    op.add_column("endpoints", Column("unclaimed_since", BigInteger))
    op.add_column("attempts", Column("accepted_at", BigInteger))
    op.add_column("attempts", Column("message", Text))
    op.add_column("attempts", Column("report_hash", Text))

    op.create_table(
        "open_attempts",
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
    )
    for owner in ("project", "endpoint"):
        op.create_index(
            f"open_attempts_by_{owner}", "open_attempts", [f"{owner}_id", "planned_for", "occurrence_id"]
        )
    where = text("deadline_at IS NOT NULL")
    op.create_index(
        "open_attempts_by_deadline",
        "open_attempts",
        ["deadline_at"],
        sqlite_where=where,
        postgresql_where=where,
    )
