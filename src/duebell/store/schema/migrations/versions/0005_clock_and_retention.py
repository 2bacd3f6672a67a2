"""Record what the clock has done, the installation's retention, and which keys are for metrics."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("installation", sa.Column("clock", sa.Text()))
    op.add_column("installation", sa.Column("retention_ms", sa.BigInteger()))
    op.add_column("installation", sa.Column("retention_from", sa.BigInteger()))
    op.add_column("schedules", sa.Column("ran_ahead", sa.Text()))
    op.add_column(
        "api_keys", sa.Column("is_for_metrics", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    # The latest history is the best evidence of where the clock stood. With none, the column stays null.
    op.execute(
        """
        UPDATE installation SET clock = '{"seen_at":' || (
            SELECT max(settled_at) FROM occurrences WHERE settled_at IS NOT NULL
        ) || '}' WHERE test_now IS NULL
        """
    )
