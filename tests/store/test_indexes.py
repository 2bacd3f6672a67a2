"""Whatever a busy server asks of the tables that grow, it asks through an index."""

import re
from typing import get_args

from sqlalchemy import Engine, event

from duebell.rules.occurrences.occurrence import UNSETTLED, State
from duebell.store.connections.backend import Backend
from duebell.store.schema.tables import metadata

# These hold a row for the installation, for each project or for each open call.
SMALL_TABLES = {"installation", "projects", "api_keys", "alert_groups", "leases", "sweeps"}
LARGE_TABLES = metadata.tables.keys() - SMALL_TABLES
WORK_LIST = "calendars_by_replanning"  # a partial index that holds only the rows wanted
FIRST_COLUMNS = {
    index.name or f"{table.name}_pkey": next(iter(index.columns)).name
    for table in metadata.tables.values()
    for index in (*table.indexes, table.primary_key)
}


def keep_busy(server, receiver):
    endpoint = server.add_endpoint(receiver.url())
    common = {"endpoint": endpoint, "labels": {"team": "mail", "tier": "1"}, "retry": {"maxAttempts": 2}}
    server.put_many({f"daily:{n}": {"cron": "@daily", "timeZone": "Asia/Tokyo", **common} for n in range(9)})
    server.put_many({f"once:{n}": {"delaySeconds": 60, **common} for n in range(9)})
    server.call(
        "POST", "/v1/schedules", {"delaySeconds": 5, "url": receiver.url()}, headers={"Idempotency-Key": "a"}
    )
    receiver.answer = lambda call: 500 if call.json["schedule"]["key"] == "once:0" else 200
    server.advance("2027-01-02T00:00:00Z")
    server.put("daily:0", cron="@hourly", endpoint=endpoint)
    for action in ("pause", "resume", "trigger", "cancel"):
        server.control("daily:1", action)
    server.call("DELETE", "/v1/schedules/daily:2")
    server.attempts(server.history("once:0")[0]["id"])
    server.schedule("daily:3")
    ask_and_settle_accounts(server, endpoint)
    lists = {
        "schedules": [
            "",
            "status=active",
            "kind=at",
            f"endpoint={endpoint}",
            "keyPrefix=daily:",
            "label=team=mail&label=tier=1",
        ],
        "occurrences": [
            "",
            "state=succeeded",
            "schedule=daily:3",
            f"endpoint={endpoint}",
            "from=2027-01-01T00:00:00Z",
            "owed=true",
            f"owed=true&endpoint={endpoint}",
            "owed=true&schedule=once:0",
            "owed=true&label=team=mail&scheduleStatus=completed&keyPrefix=once:",
            "overdue=true",
        ],
        "events": ["", "type=schedule.paused", "schedule=daily:1"],
        "endpoints": ["", f"url={receiver.url()}", "name=mail"],
    }
    for noun, filters in lists.items():
        for query in filters:
            cursor = server.get(f"/v1/{noun}?limit=1&{query}")["nextCursor"]
            server.get(f"/v1/{noun}?limit=1&{query}&cursor={cursor or ''}")


def ask_and_settle_accounts(server, endpoint):
    server.post("/v1/bulk/replay", {"owed": True})
    server.advance("2027-01-02T01:00:00Z")
    server.post("/v1/bulk/dismiss", {"owed": True, "dryRun": True})
    for query in ("", f"endpoint={endpoint}", "schedule=once:0", "label=team=mail"):
        server.get(f"/v1/counts?{query}")
    for instant in ("2027-01-01T15:00:00Z", "2027-01-01T16:00:00Z", "2027-01-05T15:00:00Z"):
        server.get("/v1/schedules/daily:3/explain", at=instant)


def sqlite_scans(connection, statement, parameters):
    steps = [row.detail for row in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)]
    scanned = [
        step
        for step in steps
        if (found := re.match(r"SCAN (\w+)", step))
        and found[1] in LARGE_TABLES
        and not step.endswith(WORK_LIST)
    ]
    return scanned + [step for step in steps if "TEMP B-TREE FOR ORDER BY" in step]


def postgresql_scans(connection, statement, parameters):
    [explained] = connection.exec_driver_sql(f"EXPLAIN (FORMAT JSON) {statement}", parameters).scalar_one()
    nodes, scanned = [explained["Plan"]], []
    for node in nodes:
        below = node.get("Plans", [])
        if node["Node Type"] == "Limit" and "Index Name" in below[0] and "Filter" not in below[0]:
            continue  # reads only the head of an index
        nodes += below
        if node["Node Type"] == "Sort":
            scanned.append("Sort")
        elif node["Node Type"].endswith("Scan") and node.get("Relation Name") in LARGE_TABLES:
            # An index that is not entered by its first column is read from end to end.
            first = FIRST_COLUMNS.get(node.get("Index Name"))

            if not (first and re.search(rf"\({first} ", node.get("Index Cond", ""))):
                scanned.append(f"{node['Node Type']} of {node.get('Index Name', node['Relation Name'])}")
    return scanned


def scans(database, statements):
    backend = Backend(database)
    try:
        with backend.writing() as connection:
            explain = sqlite_scans if connection.dialect.name == "sqlite" else postgresql_scans
            found = {text: explain(connection, text, parameters) for text, parameters in statements.items()}
    finally:
        backend.close()
    return {text: steps for text, steps in found.items() if steps}


def test_no_hot_query_scans_or_sorts_a_large_table(server, receiver, database):
    statements = {}

    def note(connection, cursor, statement, parameters, *_):
        if re.match(r"\s*(SELECT|INSERT|UPDATE|DELETE)", statement):
            statements[statement] = parameters

    event.listen(Engine, "before_cursor_execute", note)
    try:
        keep_busy(server, receiver)
        server.stop()
    finally:
        event.remove(Engine, "before_cursor_execute", note)
    known_scan = "SELECT id FROM schedules WHERE description = 'x'"

    assert len(statements) > 40
    found = scans(database, {**statements, known_scan: ()})
    assert found.pop(known_scan)
    assert not found, "\n\n".join(f"{text}\n{steps}" for text, steps in found.items())


def test_no_settled_state_sorts_among_the_unsettled_which_are_loaded_as_one_range():
    in_range = {state for state in get_args(State) if min(UNSETTLED) <= state <= max(UNSETTLED)}

    assert in_range == set(UNSETTLED)
