"""Several alert destinations, endpoints' credentials, encryption and traces."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Text, false, text

revision = "0012"
down_revision = "0011"

NAME = Text().with_variant(Text(collation="C"), "postgresql")
NEW_TEXTS = {
    "endpoints": ("auth", "client_certificate", "alert_name"),
    "schedules": ("traceparent",),
    "occurrences": ("last_error", "traceparent"),
}


def upgrade() -> None:
    op.add_column("installation", Column("encryption_keys", Text, nullable=False, server_default="clear"))
    for table, names in NEW_TEXTS.items():
        for name in names:
            op.add_column(table, Column(name, Text))
    _name_the_destinations()
    _group_alerts_by_destination()


def _name_the_destinations() -> None:
    op.create_table(
        "alert_destinations",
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
    op.execute(
        "INSERT INTO alert_destinations "
        "(project_id, name, format, endpoint_id, labels, created_at, updated_at) "
        "SELECT id, 'default', 'json', alert_endpoint_id, '[]', created_at, created_at FROM projects "
        "WHERE alert_endpoint_id IS NOT NULL"
    )
    op.execute("ALTER TABLE projects DROP COLUMN alert_endpoint_id")


def _group_alerts_by_destination() -> None:
    op.execute("CREATE TABLE earlier_alert_groups AS SELECT * FROM alert_groups")
    op.drop_table("alert_groups")
    op.create_table(
        "alert_groups",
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
    )
    op.execute(
        "INSERT INTO alert_groups SELECT project_id, 'default', type, count, '{}', schedules, endpoints, "
        "first_at, last_at, send_at, sent_at, gap FROM earlier_alert_groups"
    )
    op.drop_table("earlier_alert_groups")
    where = text("send_at IS NOT NULL")
    op.create_index(
        "alert_groups_by_sending", "alert_groups", ["send_at"], sqlite_where=where, postgresql_where=where
    )
