"""No role but the owner has any privilege on our tables, whatever the host grants by default."""

import uuid
from contextlib import closing

import psycopg
import pytest

from duebell.store.connections.backend import Backend
from duebell.store.schema import upgrade
from duebell.store.schema.tables import metadata
from tests.support.marks import only_postgresql

pytestmark = only_postgresql

STRANGER = 'anon% "x'  # a name that needs quoting
REACHABLE = """
    SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND CASE relkind
      WHEN 'S' THEN has_sequence_privilege(%(role)s, oid, 'USAGE, SELECT, UPDATE')
      WHEN 'i' THEN false
      ELSE has_table_privilege(%(role)s, oid, 'DELETE, TRUNCATE, TRIGGER')
        OR has_any_column_privilege(%(role)s, oid, 'SELECT, INSERT, UPDATE, REFERENCES') END
"""


class Host:
    """Grants an ordinary owner's new tables to an anonymous role, and has a table of another program."""

    def __init__(self, database: str, superuser: psycopg.Connection) -> None:
        owner, self._stranger = f"owner_{uuid.uuid4().hex}", STRANGER + uuid.uuid4().hex
        self.stranger = psycopg.sql.Identifier(self._stranger).as_string()
        self.url = database.replace("postgres@", f"{owner}@")
        self.execute = superuser.execute
        self.execute(f"""
            CREATE ROLE {owner} LOGIN; CREATE ROLE {self.stranger}; GRANT ALL ON SCHEMA public TO {owner};
            SET ROLE {owner};
            ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO {self.stranger} WITH GRANT OPTION;
            ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO {self.stranger};
            CREATE TABLE theirs (id int)
        """)

    def start_node(self) -> None:
        with closing(Backend(self.url)) as backend:
            upgrade.migrate(backend)

    def reachable(self) -> set[str]:
        return {name for (name,) in self.execute(REACHABLE, {"role": self._stranger})}


@pytest.fixture
def host(database):
    with psycopg.connect(database, autocommit=True) as superuser:
        yield Host(database, superuser)


def test_a_new_installation_is_private_and_other_tables_are_left_alone(host):
    host.start_node()

    assert host.reachable() == {"theirs"}


def test_an_installation_of_the_first_release_is_made_private(host, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(upgrade, "REVISION", "0001")
        patch.setattr(upgrade, "_bring_to_revision", lambda connection, _: upgrade.run_migrations(connection))
        patch.setattr(upgrade, "revoke_from_other_roles", lambda *_: None)
        host.start_node()
    assert {"api_keys", "endpoints", "duebell_schema"} <= host.reachable()

    host.start_node()

    assert host.reachable() == {"theirs"}


def test_grants_made_since_are_revoked_at_the_next_start(host):
    host.start_node()
    host.execute(f"""
        GRANT SELECT ON api_keys TO PUBLIC; GRANT SELECT (secret) ON endpoints TO {host.stranger};
        GRANT SELECT ON schedules TO {host.stranger} WITH GRANT OPTION;
        SET ROLE {host.stranger}; GRANT SELECT ON schedules TO PUBLIC; RESET ROLE
    """)
    assert host.reachable() & metadata.tables.keys() == {"api_keys", "endpoints", "schedules"}

    host.start_node()

    assert host.reachable() == {"theirs"}
