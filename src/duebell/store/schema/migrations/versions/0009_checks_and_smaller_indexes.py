"""Check the invariants that the code assumes, and store less for each schedule.

Rows that are already there are not checked, so that a damaged one cannot stop the upgrade.
"""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

CHECKS = {
    "endpoints": {
        "endpoints_limits": ("max_concurrency > 0 AND max_per_second > 0"),
    },
    "schedules": {
        "schedules_status": ("status IN ('active', 'paused', 'cancelled', 'completed', 'disabled_invalid')"),
        "schedules_kind": ("kind IN ('at', 'every', 'cron')"),
        "schedules_finished": ("(finished_at IS NOT NULL) = (status IN ('cancelled', 'completed'))"),
    },
    "occurrences": {
        "occurrences_origin": ("origin IN ('schedule', 'trigger', 'replay')"),
        "occurrences_state": (
            "CASE WHEN state IN ('planned', 'retry_wait') THEN settled_at IS NULL AND wake_at IS NOT NULL "
            "WHEN state = 'due' THEN settled_at IS NULL "
            "WHEN state = 'dispatching' THEN settled_at IS NULL AND wake_at IS NULL "
            "ELSE settled_at IS NOT NULL AND wake_at IS NULL AND state IN ('succeeded', 'terminal_failed', "
            "'ambiguous', 'skipped_stale', 'skipped_overlap', 'cancelled') END"
        ),
        "occurrences_attempts": ("attempt_count >= 0"),
    },
}
LISTING_INDEXES = {
    "occurrences_by_endpoint": ("endpoint_id", "state NOT IN ('planned', 'dispatching')"),
    "occurrences_by_project": ("project_id", "state <> 'dispatching'"),
}


def upgrade() -> None:
    for name in LISTING_INDEXES:
        op.drop_index(name, "occurrences")
    if op.get_bind().dialect.name == "postgresql":
        _add_checks_on_postgresql()
    else:
        _add_checks_on_sqlite()
    for name, (owner, where) in LISTING_INDEXES.items():
        columns, condition = [owner, "state", "planned_for", "id"], sa.text(where)
        op.create_index(name, "occurrences", columns, sqlite_where=condition, postgresql_where=condition)


def _add_checks_on_postgresql() -> None:
    for table, checks in CHECKS.items():
        for name, condition in checks.items():
            op.create_check_constraint(name, table, condition, postgresql_not_valid=True)


def _add_checks_on_sqlite() -> None:
    """It can add one only by copying the table."""
    op.execute("PRAGMA ignore_check_constraints = ON")
    for table, checks in CHECKS.items():
        with op.batch_alter_table(table, recreate="always") as copy:
            for name, condition in checks.items():
                copy.create_check_constraint(name, condition)
    op.execute("PRAGMA ignore_check_constraints = OFF")
