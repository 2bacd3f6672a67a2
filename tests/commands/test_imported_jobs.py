"""Jobs are imported, applied and run on the test clock, which starts on Friday 1 January 2027."""

import json
import re
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from tests.files.importers.original_requests import needs_curl_and_wget, run_command

HOOK, TOKEN = "q8ZrT2mXv9LkP4wYb7NcD1sH", "open%2Bsesame"
CRONTAB = f"""\
SHELL=/bin/sh
MAILTO=ops@example.com
API_TOKEN=tok-9f8e7d6c5b4a
# m h dom mon dow command

# Drain the queue
* 0 * * * curl -fsS BASE/queue > /dev/null 2>&1
30-59/2 0,1 * * * /usr/bin/curl -fsS BASE/queue > /dev/null 2>&1
# Nightly invoices
30 2 * * * curl -fsS -X POST -H "Authorization: Bearer $API_TOKEN" BASE/invoices
15 */6 * * * wget -q -O /dev/null 'BASE/cron.php?token={TOKEN.replace("%", chr(92) + "%")}'
0 9 * * 1-5 curl -s --json '{{"text": "Stand-up"}}' BASE/services/T01/B02/{HOOK}
0 10 * * 6-7 timeout 20 curl -s BASE/weekend || true
@daily curl -fsS -m 10 --retry 1 BASE/ping
"""
# How often cron starts each line from Friday 00:01 to Sunday 00:30.
STARTS = [59 + 60 + 31, 30 + 30 + 1, 2, 4 + 4 + 1, 1, 1, 2]


def minute(number, seconds=0):
    return (datetime(2027, 1, 1, tzinfo=UTC) + timedelta(minutes=number, seconds=seconds)).isoformat()


@needs_curl_and_wget
def test_against_a_failing_receiver_each_job_is_called_as_often_as_under_cron(
    cli, server, receiver, tmp_path
):
    receiver.answer = 500
    crontab = CRONTAB.replace("BASE", receiver.url(""))
    commands = re.findall(r"^(?:@\w+|[\d*]\S*(?: \S+){4}) (.*)", crontab, re.M)
    under_cron = Counter()
    for command, starts in zip(commands, STARTS, strict=True):
        run_command(command.replace("\\%", "%"), tmp_path)
        under_cron.update([call.path for call in receiver.calls] * starts)
        receiver.calls.clear()

    imported = cli("import", "crontab", "-", "--time-zone", "UTC", "--name", "ops", stdin=crontab)
    secrets = {"API_TOKEN": "tok-9f8e7d6c5b4a", "OPS_127_0_0_1_PATH": HOOK, "OPS_127_0_0_1_TOKEN": TOKEN}
    applied = cli("apply", "-", "--yes", stdin=imported.out, env=secrets)
    server.advance("2027-01-03T00:30:00Z")

    assert Counter(call.path for call in receiver.calls) == under_cron
    assert (under_cron["/invoices"], under_cron["/ping"]) == (2, 4)
    visible = "".join([*imported[1:], *applied[1:], json.dumps(server.items("/v1/endpoints"))]).lower()
    assert [secret for secret in secrets.values() if secret.lower() in visible] == []


def apply_cron_job(cli, url, job=None, **spec):
    container = {"image": "curlimages/curl:8.10.1", "args": ["-fsS", url]}
    template = {"spec": {"template": {"spec": {"containers": [container]}}, **(job or {})}}
    document = {"kind": "CronJob", "metadata": {"name": "job"}, "spec": {"jobTemplate": template, **spec}}
    imported = cli("import", "kubernetes", "-", "--name", "shop", stdin=json.dumps(document))
    cli("apply", "-", "--yes", stdin=imported.out)


def calls_until(instant, server, receiver):
    """How many calls are made between now and then."""
    before = len(receiver.calls)
    server.advance(instant)
    return len(receiver.calls) - before


def test_a_job_that_forbids_overlap_is_called_again_soon_after_its_receiver_recovers(cli, server, receiver):
    receiver.answer = 503
    apply_cron_job(cli, receiver.url(), schedule="*/5 * * * *", concurrencyPolicy="Forbid")
    server.advance(minute(45))
    receiver.answer = 200
    assert calls_until(minute(51), server, receiver) >= 1
    assert [calls_until(minute(number), server, receiver) for number in range(56, 80, 5)] == [1] * 5


def test_no_call_is_made_after_a_jobs_deadline(cli, server, receiver):
    receiver.answer = 503
    apply_cron_job(cli, receiver.url(), {"activeDeadlineSeconds": 60}, schedule="0 1 * * *")
    # Kubernetes would call after 0, 10 and 30 seconds.
    assert calls_until(minute(60, seconds=60), server, receiver) in (2, 3)
    assert calls_until(minute(600), server, receiver) == 0


def test_a_cron_job_that_is_no_longer_suspended_runs_again(cli, server, receiver):
    apply_cron_job(cli, receiver.url(), schedule="0 * * * *", suspend=True)
    assert calls_until(minute(90), server, receiver) == 0
    apply_cron_job(cli, receiver.url(), schedule="0 * * * *", suspend=False)
    assert calls_until(minute(150), server, receiver) == 1


def test_an_edited_line_never_runs_beside_its_old_self(cli, server, receiver):
    def apply_line(hour, *options, code=0):
        line = f"0 {hour} * * * curl -fsS {receiver.url()}\n"
        imported = cli("import", "crontab", "-", "--time-zone", "UTC", stdin=line)
        cli("apply", "-", "--yes", *options, stdin=imported.out, code=code)

    apply_line(8)
    apply_line(9, code=1)
    assert [calls_until(minute(60 * hour), server, receiver) for hour in (8, 9)] == [1, 0]
    apply_line(9, "--prune")
    assert [calls_until(minute(60 * hour), server, receiver) for hour in (32, 33)] == [0, 1]


@needs_curl_and_wget
def test_a_job_that_asked_for_retries_spends_them_only_where_its_command_would(
    cli, server, receiver, tmp_path
):
    receiver.answer = lambda call: int(call.path[-3:])
    cases = [("wget -q -O /dev/null -t 3", 500), *(("curl -fsS --retry 1", each) for each in (302, 404, 503))]
    commands = [f"{command} {receiver.url(f'/{status}')}" for command, status in cases]
    for command in commands:
        run_command(command, tmp_path)
    under_cron = Counter(call.path for call in receiver.calls)
    receiver.calls.clear()

    crontab = "".join(f"0 1 * * * {command}\n" for command in commands)
    cli("apply", "-", "--yes", stdin=cli("import", "crontab", "-", "--time-zone", "UTC", stdin=crontab).out)
    server.advance(minute(120))

    assert (
        Counter(call.path for call in receiver.calls)
        == under_cron
        == {"/500": 1, "/302": 1, "/404": 1, "/503": 2}
    )


@pytest.mark.parametrize("lock", ["", "flock -n /run/job.lock"])
def test_a_call_under_a_lock_is_skipped_while_the_one_before_goes_on(cli, server, receiver, lock):
    receiver.answer = 503
    line = f"* * * * * {lock} curl --retry 1 --retry-delay 90 {receiver.url()}\n"
    cli("apply", "-", "--yes", stdin=cli("import", "crontab", "-", "--time-zone", "UTC", stdin=line).out)
    server.advance(minute(2, seconds=1))

    assert len({call.headers["webhook-id"] for call in receiver.calls}) == (1 if lock else 2)


def test_a_workflow_is_dispatched_as_githubs_api_asks(cli, server, receiver, tmp_path):
    receiver.answer = 204
    (workflow := tmp_path / "night ly.yml").write_text(
        "on: {schedule: [{cron: 0 1 * * *}], workflow_dispatch: }"
    )
    options = ("--repository", "acme/shop", "--ref", "trunk", "--api-url", receiver.url("/api/v3"))
    imported = cli("import", "github", workflow, *options)
    cli("apply", "-", "--yes", stdin=imported.out, env={"ACME_SHOP_GITHUB_TOKEN": "t0ken"})
    server.advance(minute(120))

    [call] = receiver.calls
    path = "/api/v3/repos/acme/shop/actions/workflows/night%20ly.yml/dispatches"
    assert (call.method, call.path, call.json) == ("POST", path, {"ref": "trunk"})
    assert (call.headers["authorization"], call.headers["accept"]) == (
        "Bearer t0ken",
        "application/vnd.github+json",
    )


def test_a_vercel_job_is_called_once_with_vercels_headers(cli, server, receiver):
    receiver.answer = 500
    text = json.dumps({"crons": [{"path": "/api/digest?full=1", "schedule": "0 1 * * *"}]})
    imported = cli("import", "vercel", "-", "--url", receiver.url(""), stdin=text)
    cli("apply", "-", "--yes", stdin=imported.out, env={"CRON_SECRET": "s3cr3t"})
    server.advance(minute(600))

    [call] = receiver.calls
    headers = [call.headers[name] for name in ("authorization", "user-agent", "x-vercel-cron-schedule")]
    assert (call.method, call.path) == ("GET", "/api/digest?full=1")
    assert headers == ["Bearer s3cr3t", "vercel-cron/1.0", "0 1 * * *"]


def test_a_pod_is_not_started_again_after_a_redirect(cli, server, receiver):
    receiver.answer = 302
    apply_cron_job(cli, receiver.url(), schedule="0 1 * * *")

    assert calls_until(minute(600), server, receiver) == 1
