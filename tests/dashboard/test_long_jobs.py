"""Callback schedules, pull endpoints and their workers' keys."""

import pytest

from tests.support.api import Api
from tests.support.marks import only_sqlite

pytestmark = only_sqlite

ONCE = {"maxAttempts": 1}


@pytest.fixture
def pulled(server) -> str:
    return server.post("/v1/endpoints", {"mode": "pull", "name": "laptop"})["endpoint"]["id"]


def report(server, headers, **body) -> None:
    server.post(headers["duebell-report-url"], body)


def claim(api) -> list[dict]:
    return api.post("/v1/endpoints/laptop/claim")["calls"]


def run_of(server, visitor, key):
    return visitor.open(f"/occurrences/{server.history(key)[0]['id']}")


def test_a_pull_endpoint_is_made_and_edited_without_the_fields_that_it_lacks(server, visitor):
    left_behind = {"url": "half typed", "secretHeaders": "half typed", "circuitBreaker": "off"}
    form = visitor.open("/new-endpoint")
    assert form.press("Create endpoint", name="laptop").errors == {"url": "This is required."}
    refused = form.press("Create endpoint", mode="pull", maxPerSecond="many")
    assert list(refused.errors) == ["maxPerSecond"]

    made = refused.press("Create endpoint", left_behind, name="laptop", maxPerSecond="")
    editor = made.follow("Go to the endpoint").follow("Edit")
    page = editor.press("Save changes", maxConcurrency="3", mode="push")

    stored = server.get("/v1/endpoints/laptop")["endpoint"]
    assert (stored["mode"], stored["maxConcurrency"], stored["secretHeaders"]) == ("pull", 3, [])
    assert not {"mode", "secretValues", *left_behind} & editor.form("Save changes").values.keys()
    assert f"Claim at {server.url}/v1/endpoints/{stored['id']}/claim" in page.text
    assert "Last claim Never" in page.text
    assert " Breaker" not in page.text


def test_an_unclaimed_call_shows_no_worker_until_a_key_from_the_page_claims_it(server, visitor, pulled):
    server.put("job", delaySeconds=60, endpoint=pulled)
    server.advance("2027-01-01T00:02:00Z")
    assert "It is held up by no worker claiming it." in run_of(server, visitor, "job").text

    server.advance("2027-01-01T00:10:00Z")
    page = visitor.open("/endpoints/laptop")
    for text in (page.text, visitor.open("/").text, visitor.open("/endpoints").text):
        assert "No worker" in text and "Down" not in text and "probe" not in text.lower()
    assert "calls, which began to wait Fri 1 Jan 00:01." in page.text

    form = page.follow("Make a key for a worker")
    assert "endpoints:claim alone" in form.press("Create key", {"schedules:read": "on"}).errors["endpoint"]
    made = form.press("Create key")
    assert "endpoints:claim only from laptop" in made.follow("Go to the keys").text
    [call] = claim(Api(server.url, made.secret))
    text = visitor.open("/endpoints/laptop").text
    assert "laptop Active" in text and "Accepted calls 1 Last claim now" in text

    report(server, call["headers"], status="succeeded")
    assert "Succeeded The job reported that it succeeded." in run_of(server, visitor, "job").text


def test_the_form_and_the_card_have_the_callback_settings(server, visitor, endpoint, pulled):
    form = visitor.open("/new-schedule")
    short = {"delivery.maxDurationSeconds": "20s", "delivery.heartbeatSeconds": "10s"}
    assert "By default 30 s, or 1 h with callback." in form.text
    assert "By default response, or callback for a pull endpoint." in form.text
    assert list(form.press("Create schedule", short, endpoint=pulled, cron="nonsense").errors) == ["cron"]

    pushed = form.press("Create schedule", short | {"delivery.completion": "callback"}, endpoint=endpoint)
    claimed = form.press("Create schedule", endpoint=pulled, key="job")

    callback = "Result The job reports it by callback Timeout {} Heartbeat An attempt is given up after {} of"
    assert f"POST mailer {callback.format('20 s', '10 s')} silence Overlap Skips a run" in pushed.text
    assert f"Workers claim them from laptop {callback.format('1 h', '1 min')}" in claimed.text
    editor = claimed.follow("Edit")
    assert "The job has 1 h to report" in editor.text
    assert "after 10 s of silence" in editor.press("Save changes", short).text


def test_an_open_attempt_shows_its_signs_of_life(server, visitor, receiver, endpoint):
    receiver.answer = 202
    delivery = {"completion": "callback", "heartbeatSeconds": 600}
    server.put("job", delaySeconds=60, endpoint=endpoint, delivery=delivery)
    server.advance("2027-01-01T00:03:00Z")
    assert "Last heartbeat None yet" in run_of(server, visitor, "job").text
    report(server, receiver.calls[0].headers, status="running", message="<b>40%</b> done")
    server.advance("2027-01-01T00:04:00Z")

    for page in (run_of(server, visitor, "job"), visitor.open("/schedules/job")):
        assert "Running Attempt 1 was accepted Fri 1 Jan 00:01, and the job has yet to report" in page.text
        assert (
            "Accepted Fri 1 Jan 00:01 (3 min ago) Last heartbeat Fri 1 Jan 00:03 (1 min ago) "
            "Must report by Fri 1 Jan 00:13 (in 9 min) <b>40%</b> done"
        ) in page.text
    assert "Accepted calls 1 Open calls 1" in visitor.open("/endpoints/mailer").text


def test_each_ending_of_a_long_job_is_explained(server, visitor, receiver, endpoint):
    receiver.answer = lambda call: 200 if call.json["schedule"]["key"] == "quick" else 202
    endings = {
        "done": ({}, ONCE, "Succeeded The job reported that it succeeded."),
        "quick": ({}, ONCE, "Succeeded The receiver answered 200 OK."),
        "failed": ({}, ONCE, "Failed owed The job reported that it failed. Gave up after 1 attempt, all"),
        "final": ({}, {"maxAgeSeconds": 9000}, "failed, and wants no retry. Gave up after 1 attempt. "),
        "slow": (
            {"maxDurationSeconds": 120},
            ONCE,
            "No report owed The job reported no result within its time",
        ),
        "silent": ({"heartbeatSeconds": 120}, ONCE, "No report owed The job sent no heartbeat in time"),
    }
    for key, (limits, retry, _) in endings.items():
        delivery = {"completion": "callback", **limits}
        server.put(key, delaySeconds=60, endpoint=endpoint, delivery=delivery, retry=retry)
    server.advance("2027-01-01T00:01:30Z")
    headers = {call.json["schedule"]["key"]: call.headers for call in receiver.calls}
    report(server, headers["done"], status="succeeded", message="Sent 42")
    report(server, headers["failed"], status="failed", message="Traceback\nDiskFull\n")
    report(server, headers["final"], status="failed", retry=False)
    server.advance("2027-01-01T00:10:00Z")

    for key, (*_, sentence) in endings.items():
        text = run_of(server, visitor, key).text
        assert sentence in text
        assert "answered 202" not in text
    assert "Sent 42" in run_of(server, visitor, "done").text
    assert "allows.DiskFull" in visitor.open("/").text.replace(". ", ".")
