"""Endpoints get secret values, several old signing secrets, and one spelling of their URL to look up."""

import re

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("endpoints", sa.Column("secret_values", sa.Text(), nullable=False, server_default="{}"))

    op.add_column("endpoints", sa.Column("old_secrets", sa.Text(), nullable=False, server_default="{}"))
    op.execute(
        """UPDATE endpoints
        SET old_secrets = '{"' || old_secret || '": ' || CAST(old_secret_until AS TEXT) || '}'
        WHERE old_secret IS NOT NULL AND old_secret_until IS NOT NULL"""
    )
    op.drop_column("endpoints", "old_secret")
    op.drop_column("endpoints", "old_secret_until")

    op.drop_index("endpoints_by_url", "endpoints")
    op.add_column("endpoints", sa.Column("normal_url", NAME, nullable=False, server_default=""))
    op.execute("UPDATE endpoints SET normal_url = url")
    connection = op.get_bind()
    respelled = [
        {"id": id, "normal": normal}
        for id, url in connection.execute(sa.text("SELECT id, url FROM endpoints"))
        if (normal := _normal_url(url)) != url
    ]
    if respelled:
        connection.execute(sa.text("UPDATE endpoints SET normal_url = :normal WHERE id = :id"), respelled)
    op.create_index("endpoints_by_url", "endpoints", ["normal_url", "project_id", "id"])


def _normal_url(url: str) -> str:
    scheme, _, rest = url.partition("://")
    scheme, host = scheme.lower(), re.split("[/?]", rest)[0]
    default_port = ":(0*443)?$" if scheme == "https" else ":(0*80)?$"
    return f"{scheme}://{re.sub(default_port, '', host.lower())}/{rest[len(host) :].removeprefix('/')}"
