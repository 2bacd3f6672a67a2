"""Shut out nodes of release 0.1.0, and record whether this database may make calls.

Those nodes do not check the schema's revision, and would disable every schedule that they cannot read. Each
of their writes starts by reading `installation.tzdata_version`, so no column there may have that name again.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.alter_column("installation", "tzdata_version", new_column_name="tzdata_release")
    op.add_column(
        "installation", sa.Column("is_restored", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("installation", sa.Column("database_identity", sa.Text()))
    op.add_column("installation", sa.Column("moved_to", sa.Text()))
