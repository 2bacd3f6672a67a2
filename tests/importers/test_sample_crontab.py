import json
import re

from tests.importers.importing import import_crontab
from tests.importers.original_requests import Received, needs_curl_and_wget, receiver, run_originals
from tests.importers.sample_crontab import NAME, SECRETS, TIME_ZONE, crontab_text, sample_lines


def import_sample(lines, *options):
    return import_crontab(crontab_text(lines), "--name", NAME, *options, zone=TIME_ZONE)


def described_request(schedule, endpoint, secret_headers, base_url):
    assert schedule.delivery.method in ("GET", "DELETE") or schedule.delivery.body == "data"
    body = (
        "" if schedule.data is None else json.dumps(schedule.data, separators=(",", ":"), ensure_ascii=False)
    )
    headers = {"Content-Type": "application/json", **endpoint.headers, **secret_headers}
    return Received(schedule.delivery.method, endpoint.url.removeprefix(base_url), headers, body.encode())


@needs_curl_and_wget
def test_each_schedule_describes_the_request_that_its_command_really_sends(tmp_path):
    with receiver() as (base_url, received):
        lines = sample_lines(base_url)
        run_originals(lines, tmp_path)
    file = import_sample(lines).file
    secrets = file.secret_headers(SECRETS)
    described = {}
    for schedule in file.manifest.schedules:
        endpoint = file.manifest.endpoints[schedule.endpoint]
        request = described_request(schedule, endpoint, secrets[schedule.endpoint], base_url)
        described[request.line] = request.essence()
        line = lines[request.line - 1]
        assert (schedule.cron, schedule.time_zone) == (line.cron, line.time_zone)
    assert len(received) == 219
    assert described == {request.line: request.essence() for request in received}


def test_the_report_accounts_for_every_line_and_no_credential_is_shown():
    lines = sample_lines("http://127.0.0.1:8000")
    imported = import_sample(lines, "--runner", "https://runner.example/run")
    outcomes = re.findall(
        r"^<stdin>:(\d+): (converted for|converted|not converted|\w+)", imported.report, re.M
    )
    words = {"call": "converted", "other": "converted for", "invalid": "not converted"}
    assert outcomes == [(str(line.number), words.get(line.kind, line.kind)) for line in lines]
    assert "300 lines: 247 converted, 3 not converted, 7 variable, " in imported.report
    commands = [schedule["data"]["command"] for schedule in imported.schedules if "delivery" not in schedule]
    assert commands == [line.command for line in lines if line.kind == "other"]
    for secret in (*SECRETS.values(), "pa55", "b3BzOnBh"):
        assert secret not in imported.output + imported.report
