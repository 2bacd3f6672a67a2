import re

from tests.files.importers.importing import import_crontab
from tests.files.importers.sample_crontab import NAME, SECRETS, TIME_ZONE, crontab_text, sample_lines


def test_the_report_accounts_for_every_line_and_no_credential_is_shown():
    lines = sample_lines("http://127.0.0.1:8000")
    imported = import_crontab(
        crontab_text(lines), "--name", NAME, "--runner", "https://runner.example/run", zone=TIME_ZONE
    )
    outcomes = re.findall(
        r"^<stdin>:(\d+): (converted for|converted|not converted|\w+)", imported.report, re.M
    )
    words = {"call": "converted", "other": "converted for", "invalid": "not converted"}
    assert outcomes == [(str(line.number), words.get(line.kind, line.kind)) for line in lines]
    assert "300 lines: 247 converted, 3 not converted, 7 variable, " in imported.report
    timings = [(line.cron, line.time_zone) for line in lines if line.kind in ("call", "other")]
    assert [(schedule["cron"], schedule["timeZone"]) for schedule in imported.schedules] == timings
    commands = [
        schedule["data"]["command"] for schedule in imported.schedules if "method" not in schedule["delivery"]
    ]
    assert commands == [line.command for line in lines if line.kind == "other"]
    for secret in (*SECRETS.values(), "pa55", "b3BzOnBh"):
        assert secret not in imported.output + imported.report
