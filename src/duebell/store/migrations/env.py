"""Alembic runs this inside the transaction that `schema.migrate` holds."""

from alembic import context

from duebell.store.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
