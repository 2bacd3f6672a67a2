import re

from sqlalchemy import Engine, event

from tests.store.test_indexes import scans
from tests.support.terminal import Terminal
from tests.tzdata.moves import EARLIER


def test_an_upgrade_and_its_dry_run_read_only_through_indexes(start_on, restart, release, receiver, database):
    """So their cost follows the changed zone's schedules, however many others there are."""
    server = start_on(EARLIER.old)
    server.put_many({"daily": EARLIER.daily(receiver), "once": EARLIER.once(receiver)})
    statements = {}

    def note(connection, cursor, statement, parameters, *_):
        if re.match(r"\s*(SELECT|INSERT|UPDATE)", statement) and "alembic" not in statement:
            statements[statement] = parameters

    event.listen(Engine, "before_cursor_execute", note)
    try:
        Terminal(server)("tzdata", "diff", release(EARLIER.new))
        server.stop()
        server = start_on(EARLIER.new, role="api")
        assert server.get("/v1/tzdata")["pending"]
        restart(server, EARLIER.new).stop()
    finally:
        event.remove(Engine, "before_cursor_execute", note)

    assert any("UPDATE occurrences" in statement for statement in statements)
    assert scans(database, statements) == {}
