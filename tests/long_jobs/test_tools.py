"""Pull endpoints and callbacks in a schedules file, and on the command line."""

from tests.long_jobs.jobs import at, report
from tests.support.marks import only_sqlite
from tests.support.terminal import Terminal

pytestmark = only_sqlite

FILE = """
name: jobs
endpoints:
  workers: {mode: pull, maxConcurrency: 2}
  app: {url: "URL"}
schedules:
  - {key: backup, cron: "0 3 * * *", endpoint: workers}
  - key: week
    cron: "0 4 * * *"
    endpoint: workers
    delivery: {heartbeatSeconds: 30, maxDurationSeconds: 604800}
  - {key: export, cron: "0 5 * * *", endpoint: app, delivery: {completion: callback}}
"""


def test_a_file_applies_once_and_so_does_its_export(server, receiver, tmp_path):
    duebell, path = Terminal(server), tmp_path / "jobs.yaml"
    path.write_text(FILE.replace("URL", receiver.url()))
    duebell("apply", path, "--yes")
    stored = server.items("/v1/schedules"), server.items("/v1/endpoints")
    assert {each["delivery"]["completion"] for each in stored[0]} == {"callback"}
    assert sorted(each["mode"] for each in stored[1]) == ["pull", "push"]
    server.advance(at(1))

    duebell("apply", path, "--yes")
    path.write_text(duebell("export", "--owner", "jobs").out)
    assert "mode: pull" in path.read_text()
    assert "/claim" not in path.read_text()
    duebell("apply", path, "--yes")
    assert (server.items("/v1/schedules"), server.items("/v1/endpoints")) == stored


def test_a_pulled_job_on_the_command_line(server):
    duebell = Terminal(server)
    duebell("endpoints", "create", "--pull", "--name", "workers")
    duebell("schedules", "create", "job", "--to", "workers", "--at", at(0), "--heartbeat", "30s")
    key = duebell("keys", "create", "--scope", "endpoints:claim", "--endpoint", "workers", "--json").json
    [call] = duebell("endpoints", "claim", "workers", env={"DUEBELL_API_KEY": key["secret"]}).json
    id = call["headers"]["webhook-id"]

    report(call["headers"], "running", message="step \x1b[2J2")
    shown = duebell("occurrences", "show", id).out
    assert ("step" in shown, "Must report by" in shown, "\x1b" in shown) == (True, True, False)
    assert {"Mode pull", "Awaiting a report 1"} <= set(duebell("endpoints", "show", "workers").rows)
    report(call["headers"], "failed", message="disk full")
    assert "disk full" in duebell("occurrences", "show", id).out
    assert "--pull" in duebell.refusal("endpoints", "create", code=2)
