"""/healthz and /metrics."""

import asyncio

import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import text

from duebell.worker import calls, dispatcher, loop, worker
from tests.operations.probes import execute, status
from tests.support.api import Api
from tests.support.marks import only_postgresql, only_sqlite
from tests.support.waiting import eventually


def samples(server) -> dict[tuple, float]:
    families = text_string_to_metric_families(server.http.get("/metrics").raise_for_status().text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


async def hang(*_):
    await asyncio.Event().wait()


async def fail(*_):
    raise ZeroDivisionError


async def die(*_):
    raise asyncio.CancelledError


@only_sqlite
@pytest.mark.parametrize("step", [hang, fail, die])
def test_a_loop_that_hangs_keeps_failing_or_dies_makes_the_node_unhealthy(step, start_server, monkeypatch):
    monkeypatch.setattr(worker, "prune_once", step)
    server = start_server()
    assert status(server, "/healthz") == (503 if step is die else 200)

    monkeypatch.setattr(loop, "STALL_SECONDS", 0.6)

    def blames_pruning_but_not_dispatch():
        answer = server.http.get("/healthz").text
        return "prune" in answer and "dispatch" not in answer

    eventually(blames_pruning_but_not_dispatch)
    assert (status(server, "/healthz"), status(server, "/readyz")) == (503, 503)


@only_sqlite
def test_a_dispatch_loop_that_raises_is_reported_at_once_and_until_it_works_again(
    server, receiver, monkeypatch, caplog
):
    monkeypatch.setattr(loop, "RETRY_SECONDS", 0.01)
    with monkeypatch.context() as patch:
        patch.setattr(dispatcher.Turn, "take", lambda *_: 1 / 0)
        server.put("job", delaySeconds=0, url=receiver.url())

        eventually(lambda: status(server, "/readyz") == 503, 5)
        assert "dispatch loop fails with ZeroDivisionError" in server.refusal("GET", "/readyz")["detail"]

    eventually(lambda: server.http.get("/readyz").json() == {"status": "ok"})
    assert caplog.text.count("dispatch loop fails with ZeroDivisionError") == 1
    receiver.wait_for(1)


@only_sqlite
@pytest.mark.parametrize(
    ("step", "why"), [(hang, "dispatch loop has waited"), (die, "dispatch loop has died")]
)
def test_a_dispatch_loop_that_hangs_or_dies_is_named_in_the_log(step, why, start_server, monkeypatch, caplog):
    monkeypatch.setattr(dispatcher.Dispatcher, "run_once", step)
    monkeypatch.setattr(loop, "SLOW_STEP_SECONDS", 0.1)
    monkeypatch.setattr(worker, "WATCH_SECONDS", 0.05)
    server = start_server()

    eventually(lambda: why in caplog.text, 5)
    assert why in server.http.get("/readyz").text


@only_sqlite
def test_a_node_whose_slots_are_full_says_so_and_stays_ready(start_server, receiver, monkeypatch, caplog):
    server = start_server(clock=None, max_open_calls=1)
    receiver.hold()
    server.put_many({key: {"delaySeconds": 0, "url": receiver.url()} for key in ("first", "second")})

    eventually(lambda: "--max-open-calls" in caplog.text, 5)
    assert "--max-open-calls" in server.get("/readyz")["detail"]

    monkeypatch.setattr(calls, "FULL_MEMORY_SECONDS", 0.1)
    receiver.release()
    eventually(lambda: server.get("/readyz") == {"status": "ok"})


@only_postgresql
def test_readyz_says_why_the_database_cannot_be_used_and_only_the_log_names_it(
    start_server, database, proxy, caplog
):
    server = start_server(database=proxy.url, role="api")
    with proxy.down():
        why = server.refusal("GET", "/readyz")["detail"]
    report_loop = "The report loop is waiting for the database, which is not available."  # if it has noticed
    assert why.replace(report_loop, "").strip() == "The database is not available."
    assert "127.0.0.1" in caplog.text

    execute(database, text("UPDATE installation SET tzdata_release = '2999a'"))
    assert "tzdata 2999a" in server.refusal("GET", "/readyz")["detail"]
    assert "tzdata 2999a" in caplog.text

    execute(database, text("DROP TABLE installation"))
    assert "refuses this node's queries" in server.refusal("GET", "/readyz")["detail"]
    assert "does not exist" in caplog.text


@only_postgresql
def test_a_worker_logs_that_it_was_overtaken_though_nobody_asks(server, database, caplog):
    execute(database, text("UPDATE installation SET tzdata_release = '2999a'"))

    eventually(lambda: "tzdata 2999a" in caplog.text, 5)


def test_metrics_count_what_happened_under_a_fixed_set_of_labels(server, receiver):
    at_first = samples(server)
    receiver.answer = lambda call: 200 if call.path == "/good" else 410
    held = server.add_endpoint(receiver.url("/held"))
    server.post(f"/v1/endpoints/{held}/pause")
    server.put("good", delaySeconds=60, url=receiver.url("/good"))
    server.put("gone", delaySeconds=600, url=receiver.url("/gone"))
    server.put("late", delaySeconds=60, url=receiver.url("/good"), lateness={"maxStalenessSeconds": 1})
    server.put_many(
        {f"held-{seconds}": {"delaySeconds": seconds, "endpoint": held} for seconds in (100, 200)}
    )

    server.advance("2027-01-01T00:10:00Z", outage=True)

    found = samples(server)
    assert found.keys() == at_first.keys()
    expected = {
        ("duebell_attempts_total", "succeeded"): 1,
        ("duebell_attempts_total", "failed"): 1,
        ("duebell_attempts_total", "ambiguous"): 0,
        ("duebell_runs_total", "terminal_failed"): 1,
        ("duebell_skips_total", "late"): 1,
        ("duebell_lateness_seconds_bucket", "60.0"): 1,
        ("duebell_lateness_seconds_bucket", "600.0"): 2,
        ("duebell_backlog",): 2,
        ("duebell_oldest_due_age_seconds",): 500,
    }
    assert {name: found[name] for name in expected} == expected


@only_sqlite
def test_metrics_need_a_key_and_the_health_checks_do_not(server):
    stranger = Api(server.url, "unknown")

    assert [status(stranger, path) for path in ("/healthz", "/readyz", "/metrics")] == [200, 200, 401]
    assert status(server.with_key("endpoints:read"), "/metrics") == 403
    assert status(server.with_key("schedules:read"), "/metrics") == 200


@only_sqlite
def test_a_key_reads_only_its_own_projects_metrics_unless_it_is_made_for_metrics(server, receiver):
    server.post("/v1/projects", {"name": "other"})
    other = server.with_key(project="other")
    scraper = Api(server.url, server.post("/v1/keys", {"metrics": True})["secret"])
    server.put("ran", delaySeconds=0, url=receiver.url())
    held = server.add_endpoint(receiver.url("/held"))
    server.post(f"/v1/endpoints/{held}/pause")
    server.put("waits", delaySeconds=0, endpoint=held)
    server.advance("2027-01-01T00:00:01Z")

    names = (
        'duebell_attempts_total{outcome="succeeded"}',
        "duebell_lateness_seconds_count",
        "duebell_backlog",
    )
    for api, count in ((other, 0), (server.with_key("schedules:read"), 1), (scraper, 1), (server, 1)):
        assert {f"{name} {count}.0" for name in names} <= set(api.http.get("/metrics").text.splitlines())
    assert status(scraper, "/v1/schedules") == status(scraper, "/v1/endpoints") == 403
    both = {"metrics": True, "scopes": ["schedules:read"]}
    assert server.refusal("POST", "/v1/keys", both)["code"] == "invalid_request"
