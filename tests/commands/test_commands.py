import contextlib
import os
import pty
import shlex
import subprocess

from tests.support.servers import DUEBELL, clean_environment
from tests.support.terminal import run_duebell

HOSTILE = "[bold red]x[/]\x1b[2J\x9b1m\r\nforged\u202e"


def test_next_marks_clock_changes_with_no_server():
    def next_runs(expression, after, *flags):
        return run_duebell(
            "next", expression, "--time-zone", " europe/london", "--after", after, "-n", 2, *flags
        )

    autumn = next_runs("30 1 * * *", "2027-10-30 12:00", "--json").json["times"]
    assert autumn == [
        {"at": "2027-10-31T00:30:00.000Z", "local": "2027-10-31T01:30:00+01:00", "note": "repeated"},
        {"at": "2027-11-01T01:30:00.000Z", "local": "2027-11-01T01:30:00+00:00", "note": None},
    ]
    assert next_runs("0 9 * * *", "2027-03-27").rows[-1].endswith("clocks have changed since the run before")
    assert "rests during the repeated hour" in next_runs("@hourly", "2027-03-27T00:00Z").err


def test_create_takes_every_setting_and_update_keeps_the_rest(cli, server, receiver):
    settings = shlex.split(
        "--starts-at 2027-02-01T00:00Z --ends-at 2028-01-01T00:00Z --max-occurrences 9 --spread 1m "
        "--lateness catchup --max-staleness 2d --method put --body data --max-duration 1.5h --label a=b "
        "--on-overlap queue --max-attempts 2 --initial-delay 10 --max-delay 1h30m --max-age 1w "
        "--on-ambiguous stop"
    )
    timing = ("--cron", "0 9 * * *", "--time-zone", "Asia/Tokyo", "--to", receiver.url(), "--data", "@-")
    created = cli("schedules", "create", "a", *timing, *settings, "--json", stdin='\ufeff{"n": 1}\r\n').json
    before = server.schedule("a")
    assert created["schedule"] == before
    assert [list(before[name].values()) for name in ("lateness", "delivery", "retry")] == [
        ["catchUp", 172_800],
        ["PUT", "data", "json", "response", 5400, None, "queue"],
        [2, 10, 5400, 604_800, "stop", "all"],
    ]

    cli("schedules", "update", "a", "--cron", "0 8 * * *", "--max-attempts", "3", "--label", "c=d")

    after = server.schedule("a")
    changed = {name for name in before if before[name] != after[name]}
    assert changed == {"revision", "etag", "recurrence", "nextRunAt", "retry", "labels", "definition"}
    assert (after["retry"], after["labels"]) == (before["retry"] | {"maxAttempts": 3}, {"a": "b", "c": "d"})
    assert after["recurrence"]["timeZone"] == "Asia/Tokyo"
    assert "once, Fri 2027-01-01 01:30 UTC" in cli("schedules", "update", "a", "--in", "90m").out
    assert "exists" in cli.refusal("schedules", "create", "a", "--in", "1m", "--to", receiver.url())
    assert "--to URL" in cli.refusal("schedules", "create", "--in", "1m", code=2)
    assert "double quotes" in cli.refusal("schedules", "update", "a", "--data", "{n: 1}", code=2)
    assert "named nowhere" in cli.refusal("schedules", "update", "a", "--to", "nowhere", code=3)


def test_what_the_server_refuses_is_put_in_terms_of_flags(cli, receiver):
    create = f"schedules create --to {receiver.url()}"
    for command, complaint in {
        f"{create} --every 30s": "--every: This is too small",
        f"{create} --in 9999w": "--in: This is too large",
        f"{create} --at 2027-03-28T09:00": "Add --time-zone",
        f"{create} --in 1h --lateness soon": "--lateness: This is not one",
        "schedules create --in 1h --to ftp://a/": "--to: ",
        "schedules list --status gone": "--status: This is not one",
        f"endpoints create {receiver.url()} --header Host:a": "--header: ",
        "keys create --scope all": "--scope: ",
        "forecast --for 30d": "--for: give from 1h to 7d",
        "export --owner ''": "--owner: it is empty",
    }.items():
        assert complaint in cli.refusal(*shlex.split(command), code=2)

    both = cli(*create.split(), "--in", "1h", "--on-overlap", "x", "--max-attempts", "99", code=2).err
    assert [line.split()[3] for line in both.splitlines()] == ["--on-overlap:", "--max-attempts:"]


def test_a_schedule_is_described_by_what_it_calls_and_when(cli, receiver):
    cli("endpoints", "create", receiver.url(), "--name", "mail")
    key = cli("keys", "create", "--scope", "schedules:read", "--json").json["secret"]

    assert "Next run: now" in cli("schedules", "create", "a", "--at", "2026-12-31T23:00Z", "--to", "mail").out
    assert f"Endpoint mail ({receiver.url()})" in cli("schedules", "show", "a").rows
    assert " ep_" in cli("schedules", "show", "a", env={"DUEBELL_API_KEY": key}).out
    assert cli("schedules", "update", "a", "--every", "1h").out.startswith("Updated a: every 1h")
    assert "Apply this with --keep" in cli("export", "--key-prefix", "a").err
    assert "named mine the owner of 1 schedule" in cli("export", "--name", "mine").err
    assert "Nothing matches" in cli("export", "--owner", "nobody").err


def test_bulk_changes_ask_first_and_never_widen(cli, server, receiver):
    endpoint = server.add_endpoint(receiver.url(), name="mail")
    server.put_many({key: {"cron": "@daily", "endpoint": endpoint} for key in ("a:1", "a:2", "b:1")})

    def listed(status):
        return sorted(each["key"] for each in cli("schedules", "list", "--status", status, "--json").json)

    assert "Cancel 2 schedules?" in cli("schedules", "cancel", "--key-prefix", "a:", typed="\n", code=1).err
    for flags in (("--key-prefix", "a:"), ("--yes",), ("--endpoint", "mail", "--key-prefix", "", "--yes")):
        cli.refusal("schedules", "cancel", *flags, code=2)
    cli.refusal("schedules", "delete", "a:1", code=2)
    assert listed("active") == ["a:1", "a:2", "b:1"]

    cli("schedules", "cancel", "--key-prefix", "a:", "--endpoint", "mail", typed="y\n")
    assert cli("schedules", "pause", "missing", "b:1", code=3).out == "Paused b:1.\n"
    cli("schedules", "delete", "a:1", "--yes")
    assert (listed("cancelled"), listed("paused")) == (["a:2"], ["b:1"])
    assert "more than these 1" in cli("schedules", "list", "--limit", "1").err
    assert len(cli("schedules", "list", "--limit", "1", "--all").rows) == 3


def test_failures_can_be_found_and_replayed_and_users_text_stays_text(cli, server, receiver):
    receiver.answer = (410, {}, HOSTILE.encode())
    cli("endpoints", "create", receiver.url(), "--name", "e", "--description", HOSTILE)
    server.put(
        "a", delaySeconds=60, url=receiver.url(), description=HOSTILE, labels={HOSTILE: ""}, data=HOSTILE
    )
    cli("clock", "advance", "1h")
    [failed] = cli("occurrences", "list", "--state", "terminal_failed", "--since", "2h", "--json").json
    assert cli("occurrences", "list", "--since", "30m", "--json").json == []

    for command in (
        ("schedules", "show", "a"),
        ("endpoints", "show", "e"),
        ("occurrences", "show", failed["id"]),
    ):
        for text in (cli(*command).out, cli(*command, "--json").out):
            assert "[bold red]x[/]" in text
            assert all(line.isprintable() and not line.startswith("forged") for line in text.split("\n"))
    assert cli("schedules", "show", "a", "--json").json["schedule"]["data"] == HOSTILE
    assert cli.refusal("endpoints", "show", HOSTILE, code=3).isprintable()

    receiver.answer = 200
    assert cli("occurrences", "replay", "--schedule", "a", "--yes").out == "Replayed 1 occurrence.\n"
    cli("occurrences", "replay", failed["id"])
    cli("schedules", "trigger", "a")
    cli("clock", "advance", "2027-01-01T02:00:00Z")
    assert server.states("a") == ["terminal_failed", "succeeded", "succeeded", "succeeded"]


def test_endpoints_alerts_keys_and_projects(cli, server, receiver):
    created = cli(
        "endpoints", "create", receiver.url(), "--name", "e", "--secret-header", "K: a:b", "--json"
    ).json
    id = created["endpoint"]["id"]
    assert cli("endpoints", "rotate-secret", "e", "--json").json["secret"] != created["secret"]
    cli(
        "endpoints", "update", id, "--to", receiver.url("/new"), "--no-circuit-breaker", "--max-per-second", 1
    )
    assert cli("endpoints", "pause", "e", "--json").json["secretHeaders"] == ["K"]
    assert cli("endpoints", "list").rows[1] == f"{id} e paused 0/100 {receiver.url('/new')}"
    server.put_many({f"k{n}": {"cron": "0 9 * * *", "endpoint": id} for n in range(90)})
    forecast = cli("forecast")
    assert forecast.rows[-1] == "e 90 0 90 Fri 2027-01-01 09:00 UTC 1m30s"
    assert "e: The endpoint is paused" in forecast.err
    assert cli("endpoints", "resume", "e", "--json").json["status"] == "active"
    assert "still use" in cli.refusal("endpoints", "delete", "e", "--yes")
    cli("alerts", "set", "e")
    assert cli("alerts", "show", "--json").json == {"endpoint": id}
    assert cli("alerts", "off").out == "Alerts are off.\n"

    cli("projects", "create", "billing")
    key = cli("keys", "create", "--project", "billing", "--scope", "schedules:read", "--json").json
    as_billing = {"DUEBELL_API_KEY": key["secret"]}
    assert cli("schedules", "list", "--json", env=as_billing).json == []
    assert "endpoints:read" in cli.refusal("endpoints", "list", env=as_billing, code=4)
    cli("keys", "revoke", key["key"]["id"], "--yes")
    cli.refusal("schedules", "list", env=as_billing, code=4)
    cli("projects", "delete", "billing", "--yes")
    assert [each["name"] for each in cli("projects", "list", "--json").json] == ["default"]


def test_a_key_can_be_made_for_metrics_alone(cli):
    assert cli("keys", "create", "--metrics", "--json").json["key"]["metrics"] is True
    assert "metrics" in cli("keys", "list").out
    assert "at least one scope" in cli("keys", "create", code=2).err


def test_on_a_terminal_apply_shows_progress_asks_and_shows_the_signing_secret(cli, server, file):
    screen, terminal = pty.openpty()
    command = [*DUEBELL, "apply", file({"key": "a", "cron": "@daily"})]
    env = clean_environment(TERM="xterm", **cli.env)
    with subprocess.Popen(command, env=env, stdin=terminal, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        os.write(screen, b"y\n")
        shown = b""
        with contextlib.suppress(OSError):  # how Linux reports the end
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)

    assert process.returncode == 0
    assert all(text in shown for text in (b"Applying", b"2/2", b"Apply these changes?", b"whsec_"))
    assert server.schedule("a")["status"] == "active"
