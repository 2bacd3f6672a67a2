"""Keep our PostgreSQL tables to their owner. They hold signing secrets, and a row in them can be a key.

A host's ALTER DEFAULT PRIVILEGES grants each new table to other roles, and some hosts publish those roles'
access on the internet. Restoring a dump grants them afresh, so this is done at every start.
"""

import logging
from collections.abc import Collection

from sqlalchemy import Connection, text

# Covers grants on single columns, and on the sequences of serial columns. Only an owner may revoke.
_GRANTS = text("""
    WITH tables AS (SELECT to_regclass(name)::oid AS id FROM unnest(CAST(:names AS text[])) AS name)
    SELECT DISTINCT relation.oid::regclass::text,
           CASE WHEN privilege.grantee = 0 THEN 'PUBLIC' ELSE privilege.grantee::regrole::text END
    FROM pg_class AS relation,
         LATERAL (SELECT relacl UNION ALL SELECT attacl FROM pg_attribute
                  WHERE attrelid = relation.oid AND NOT attisdropped) AS lists (acl),
         aclexplode(lists.acl) AS privilege
    WHERE relation.oid IN (
            SELECT id FROM tables UNION ALL
            SELECT objid FROM pg_depend JOIN tables ON refobjid = id
            WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass)
      AND privilege.grantee <> relowner AND pg_has_role(relowner, 'USAGE')
""")

log = logging.getLogger("duebell.server")


def revoke_from_other_roles(connection: Connection, tables: Collection[str]) -> None:
    grants = connection.execute(_GRANTS, {"names": list(tables)}).all()
    if not grants:
        return
    # PostgreSQL has quoted these names. The driver would take a % in one for a parameter.
    relations, roles = (", ".join(sorted(set(names))) for names in zip(*grants, strict=True))
    connection.exec_driver_sql(f"REVOKE ALL ON {relations} FROM {roles} CASCADE".replace("%", "%%"))
    log.info("Revoked all privileges on Duebell's tables from %s", roles)
