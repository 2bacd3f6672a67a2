"""Alembic runs this inside the transaction that `upgrade.migrate` holds."""

from alembic import context

from duebell.store.schema.upgrade import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
