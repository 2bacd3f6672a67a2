"""A receiver answers 202, and its job reports later."""

import logging

from duebell.store.schema.tables import metadata
from tests.long_jobs.jobs import at, endings, endpoint_of, report, send_report
from tests.support.marks import only_sqlite


def test_an_accepted_attempt_stays_open_until_its_job_reports(server, start_job):
    job = start_job(heartbeatSeconds=60)
    assert job["duebell-report-url"].startswith(f"{server.url}/v1/reports/")
    assert job["duebell-heartbeat-seconds"] == "60"

    server.advance(at(40))
    assert send_report(job, "running", message="half").json() == {"stop": False}
    [run] = server.history("job")
    assert (run["state"], server.attempts(run["id"])) == ("dispatching", [])
    assert run["openAttempt"] | {"id": ""} == {
        "id": "",
        "number": 1,
        "startedAt": at(0),
        "acceptedAt": at(0),
        "lastHeartbeatAt": at(40),
        "deadlineAt": at(100),
        "message": "half",
    }
    assert server.items("/v1/occurrences", state="dispatching") == [run]
    assert server.items("/v1/occurrences", endpoint="app") == server.items("/v1/occurrences") == [run]
    assert "duebell_accepted_attempts 1.0" in server.http.get("/metrics").text

    server.advance(at(90))
    assert [report(job, "succeeded", message="done") for _ in range(2)] == ["go on"] * 2
    assert [report(job, status) for status in ("running", "failed")] == ["state_conflict"] * 2
    [attempt] = server.attempts(run["id"])
    assert (attempt["id"], attempt["outcome"]) == (run["openAttempt"]["id"], "succeeded")
    assert (attempt["acceptedAt"], attempt["durationMs"], attempt["responseStatus"]) == (at(0), 90_000, 202)
    assert (attempt["message"], server.history("job")[0]["openAttempt"]) == ("done", None)
    assert (server.schedule("job")["status"], endpoint_of(server, "app")["openCalls"]) == ("completed", 0)


def test_a_reported_failure_is_retried_under_a_new_url_unless_it_is_final(server, receiver, start_job):
    first = start_job()
    assert [report(first, "failed") for _ in range(2)] == ["go on"] * 2
    assert server.states("job") == ["retry_wait"]

    server.advance(at(10))
    second = receiver.calls[1].headers
    assert second["duebell-report-url"] != first["duebell-report-url"]
    assert [report(first, status) for status in ("failed", "succeeded")] == ["go on", "state_conflict"]
    assert server.states("job") == ["dispatching"]

    assert report(second, "failed", retry=False) == "go on"
    assert (server.states("job"), endings(server, "job")) == (
        ["terminal_failed"],
        [("failed", "reported")] * 2,
    )


@only_sqlite
def test_only_a_202_to_a_callback_stays_open(server, receiver, start_job):
    for status, state in {200: "succeeded", 500: "retry_wait", 410: "terminal_failed"}.items():
        receiver.answer = status
        job = start_job(f"job-{status}")
        assert (server.states(f"job-{status}"), report(job, "running")) == ([state], "state_conflict")

    receiver.answer = 202
    assert "duebell-report-url" not in start_job("plain", completion="response")
    assert (server.states("plain"), endpoint_of(server, "app")["openCalls"]) == (["succeeded"], 0)


def test_a_report_may_come_before_the_202(server, receiver, start_job):
    cases = {
        "succeeded": ("succeeded", ["go on", "go on", "state_conflict"]),
        "failed": ("retry_wait", ["go on", "go on", "state_conflict"]),
        "running": ("dispatching", ["go on"] * 3),
    }
    for status, (state, expected) in cases.items():
        answers = []

        def answer(call, status=status, answers=answers):
            answers += [report(call.headers, each, message="early") for each in (status, status, "running")]
            return 202

        receiver.answer = answer
        start_job(status)
        assert (server.states(status), answers) == ([state], expected)

    assert server.attempts(server.history("succeeded")[0]["id"])[0]["message"] == "early"
    assert endpoint_of(server, "app")["openCalls"] == 1


@only_sqlite
def test_a_job_that_has_sent_a_heartbeat_survives_the_loss_of_its_202(server, receiver, start_job):
    def hang_up(call):
        report(call.headers, "running")
        raise ConnectionResetError

    receiver.answer = hang_up
    job = start_job()
    server.advance(at(600))

    assert (report(job, "succeeded"), endings(server, "job")) == ("go on", [("succeeded", None)])


def test_no_pause_stops_a_job_but_a_cancel_or_a_delete_does(server, start_job):
    cancelled, deleted = start_job("cancelled"), start_job("deleted")
    server.control("cancelled", "pause")
    server.post("/v1/endpoints/app/pause")
    assert report(cancelled, "running") == "go on"

    assert server.control("cancelled", "cancel")["inFlight"] == [cancelled["webhook-id"]]
    assert [report(cancelled, status) for status in ("running", "failed")] == ["stop"] * 2
    assert (server.states("cancelled"), endpoint_of(server, "app")["openCalls"]) == (
        ["cancelled:cancelled"],
        1,
    )

    assert server.call("DELETE", "/v1/schedules/deleted")["inFlight"] == [deleted["webhook-id"]]
    assert (report(deleted, "succeeded"), endpoint_of(server, "app")["openCalls"]) == ("not_found", 0)


@only_sqlite
def test_deleting_a_schedule_during_its_call_frees_the_slot(server, receiver, start_job):
    receiver.answer = lambda call: server.call("DELETE", "/v1/schedules/job") and 202
    job = start_job()

    assert (report(job, "running"), endpoint_of(server, "app")["openCalls"]) == ("not_found", 0)


def test_a_message_keeps_its_end_and_bad_reports_change_nothing(server, start_job):
    job = start_job()
    url = job["duebell-report-url"]
    for wrong in (url[:-1], url.rpartition(".")[0], f"{url}%00", f"{server.url}/v1/reports/é"):
        assert report({"duebell-report-url": wrong}, "succeeded") == "not_found"
    for fields in ({"status": "done"}, {"message": 1}, {"retries": False}, {"message": "\ud800"}):
        assert send_report(job, **{"status": "failed"} | fields).is_client_error
    assert server.states("job") == ["dispatching"]

    assert report(job, " Succeeded", message="start" + "é" * 9000 + "\0end!") == "go on"
    kept = server.attempts(job["webhook-id"])[0]["message"]
    assert kept == "é" * 4092 + "\ufffdend!"


def test_no_report_url_is_stored_or_logged(server, receiver, start_job, caplog):
    caplog.set_level(logging.DEBUG, "duebell")
    receiver.answer = lambda call: (202, {}, call.headers["duebell-report-url"].encode())
    jobs = {status: start_job(status) for status in ("running", "succeeded")}
    for status, job in jobs.items():
        assert report(job, status, message=f"curl {job['duebell-report-url']}") == "go on"

    with server.node.database.backend.reading() as connection:
        stored = str([connection.execute(table.select()).all() for table in metadata.tables.values()])
    assert stored.count("[masked]") == 4
    for job in jobs.values():
        assert job["duebell-report-url"].rpartition(".")[2] not in stored + caplog.text


@only_sqlite
def test_the_report_url_is_built_on_the_public_url(start_server, receiver):
    server = start_server(public_url="https://example.com/duebell")
    server.put("job", url=receiver.url(), at=at(0), delivery={"completion": "callback"})

    url = receiver.wait_for(1)[0].headers["duebell-report-url"]
    assert url.startswith("https://example.com/duebell/v1/reports/")


@only_sqlite
def test_limits_of_the_settings(server, receiver):
    def put(**delivery):
        definition = {"url": receiver.url(), "at": at(60), "delivery": delivery}
        return server.http.put("/v1/schedules/job", json=definition)

    assert put(completion="callback").json()["schedule"]["delivery"]["maxDurationSeconds"] == 3600
    assert put().json()["schedule"]["delivery"]["completion"] == "response"
    assert put(completion="callback", maxDurationSeconds=604_800, heartbeatSeconds=86_400).is_success
    for refused in (
        {"completion": "callback", "maxDurationSeconds": 604_801},
        {"completion": "callback", "heartbeatSeconds": 9},
        {"completion": "callback", "heartbeatSeconds": 86_401},
        {"maxDurationSeconds": 86_401},
        {"heartbeatSeconds": 60},
    ):
        assert put(**refused).json()["errors"][0]["pointer"] == f"/delivery/{list(refused)[-1]}"
