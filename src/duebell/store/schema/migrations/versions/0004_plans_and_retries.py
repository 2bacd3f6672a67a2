"""Keep what a planned occurrence's id follows from, and the wait that a receiver asked for."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("plan_count", "planned_through"):
        op.add_column("schedules", sa.Column(name, sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("occurrences", sa.Column("retry_after", sa.BigInteger()))
    # Whether the receiver asked for a stored wait is unknown, so it is not shortened.
    op.execute(
        "UPDATE occurrences SET retry_after = wake_at WHERE state = 'retry_wait' AND wake_at IS NOT NULL"
    )
