"""Give projects a line of their own, and let a schedule change without loading all that waits."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.drop_index("endpoints_by_wake", "endpoints")
    _partial_index("endpoints_by_wake", "endpoints", ["project_id", "wake_at"], "wake_at IS NOT NULL")
    op.add_column("projects", sa.Column("wake_at", sa.BigInteger()))
    _partial_index("projects_by_wake", "projects", ["wake_at"], "wake_at IS NOT NULL")
    # A down endpoint used to sleep while its probe was open, and a recovering one had no timer.
    op.execute(
        "UPDATE endpoints SET probe_at = coalesce(probe_at, updated_at), wake_at = updated_at "
        "WHERE ramp IS NOT NULL OR down_since IS NOT NULL"
    )
    op.execute(
        "UPDATE projects SET wake_at = "
        "(SELECT min(wake_at) FROM endpoints WHERE project_id = projects.id AND wake_at IS NOT NULL)"
    )

    op.add_column("leases", sa.Column("project_id", NAME, nullable=False, server_default=""))
    op.execute(
        "UPDATE leases SET project_id = "
        "coalesce((SELECT project_id FROM endpoints WHERE id = leases.endpoint_id), '')"
    )

    op.create_table(
        "sweeps",
        sa.Column("schedule_id", NAME, primary_key=True),
        sa.Column("project_id", NAME, nullable=False),
        sa.Column("state", NAME, nullable=False),
        sa.Column("planned_for", sa.BigInteger(), nullable=False),
        sa.Column("occurrence_id", NAME, nullable=False),
    )
    _partial_index(
        "occurrences_by_waiting_time",
        "occurrences",
        ["schedule_id", "state", "planned_for"],
        "origin = 'schedule' AND state IN ('due', 'retry_wait')",
    )
    op.execute(
        "UPDATE occurrences SET (kept_settings, kept_data) = "
        "(SELECT settings, data FROM schedules WHERE id = occurrences.schedule_id) "
        "WHERE state = 'retry_wait' AND kept_settings IS NULL"
    )


def _partial_index(name: str, table: str, columns: list[str], where: str) -> None:
    op.create_index(name, table, columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))
