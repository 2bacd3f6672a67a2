"""No page reads more as schedules and their history grow."""

import re

from sqlalchemy import Engine, event

from tests.dashboard.things import Things
from tests.store.test_indexes import scans

# The forecast, which no page waits for, the overview's walk through a project's endpoints, and the
# worker's look for calendars to replan.
EXEMPT = ("row_number", "endpoints.down_since IS NOT NULL", "WHERE is_replanning")
FILTERED = [
    "/schedules?keyPrefix=re",
    "/schedules?label=a=b",
    "/schedules?status=paused",
    "/schedules?endpoint={endpoint}",
    "/failures?show=overdue",
    "/failures?show=skipped&within=day",
    "/failures?schedule=report",
    "/failures?endpoint={endpoint}&within=week",
    "/failures?schedule=rep&label=a=b&status=running",
    "/schedules/report?at=2027-01-01 01:00",
    "/endpoints?find=mailer",
]


def test_no_page_scans_or_sorts_a_large_table(server, receiver, visitor, database):
    things, statements = Things.build(server, receiver), {}

    def note(connection, cursor, statement, parameters, *_):
        if re.match(r"\s*SELECT", statement) and not any(each in statement for each in EXEMPT):
            statements[statement] = parameters

    event.listen(Engine, "before_cursor_execute", note)
    try:
        for path in [*things.pages, *FILTERED]:
            assert visitor.open(path.format(endpoint=things.endpoint)).status == 200
        server.stop()
    finally:
        event.remove(Engine, "before_cursor_execute", note)

    assert len(statements) > 25
    assert scans(database, statements) == {}
