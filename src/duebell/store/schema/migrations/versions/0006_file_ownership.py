"""Endpoints and pauses record which schedules file they belong to."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("endpoints", sa.Column("owner", sa.Text()))
    op.add_column("schedules", sa.Column("paused_by_file", sa.Text()))
    # A schedule that never had an occurrence was created paused. Who made any other pause is not known:
    # it gets a name that no file can have, and a file that says `paused: true` takes it over.
    op.execute(
        """UPDATE schedules SET paused_by_file =
            CASE WHEN last_occurrence_id IS NULL THEN substr(label, length('duebell-file=') + 1) ELSE '?' END
        FROM schedule_labels
        WHERE schedule_id = schedules.id AND label LIKE 'duebell-file=%' AND status = 'paused'"""
    )
