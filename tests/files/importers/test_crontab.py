import pytest

from tests.files.importers.importing import import_crontab, invoke

URL = "https://app.example/run"
JSON = "-H 'Content-Type: application/json'"
RUNNER = ("--runner", "https://runner.example/")


def daily(command, *options, above=""):
    return import_crontab(f"{above}\n0 9 * * * {command}\n", *options)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("/opt/backup.sh", "runs backup.sh"),
        (f"./curl {URL}", "wrapper"),
        (f"curl {URL}/`hostname`", "command substitution"),
        (f'curl -H "Authorization: Bearer $(cat /etc/t)" {URL}', "command substitution"),
        (f"curl {URL}/$HOSTNAME", "$HOSTNAME"),
        (f'curl -H "X-Run: $RANDOM" {URL}', "$RANDOM"),
        (f"curl {URL}/${{A:-b}}", "shell expansion"),
        (f"curl -G --data-urlencode a=$B {URL}", "$B"),
        (f"curl {URL} | sh", "pipeline"),
        (f"test -f /x && curl {URL}", "several commands"),
        (f"curl {URL}?a=1&b=2", "quote the URL"),
        (f"curl '{URL}?q=a%20b'", "unescaped %"),
        (f"curl {URL} \\", "backslash"),
        (f"curl {URL} &&", "no command follows"),
        (f"curl -d * {URL}", "file names"),
        (f'curl -d {{"a":1,"b":2}} {URL}', "braces"),
        (f"curl '{URL}/[1-3]'", "unless it has -g"),
        (f"curl {URL} {URL}", "several URLs"),
        (f"curl -d @- {URL} < /etc/body", "input from a file"),
        (f"curl -d @body.json {URL}", "from a file"),
        (f"curl -d 'user=ops&pass=s3cr3t' {URL}", "body holds a credential"),
        pytest.param(f"curl -d '{'to ' * 22_000}' {URL}", "over the limit", id="long-body"),
        (f"flock /run/a.lock curl {URL}", "waits for the lock"),
        (f"flock -sn /run/a.lock curl {URL}", "exclusive lock"),
        (f"""curl --json '"a\\\\b"' {URL}""", "double backslash"),
        (f"curl -X DELETE --json 1 {URL}", "body with DELETE"),
        (f"curl -X post {URL}", "method"),
        (f"curl -sk {URL}", "certificate"),
        (f"wget --no-check-certificate {URL}", "certificate"),
        (f"curl --head {URL}", "HEAD"),
        (f"curl -F a=b {URL}", "multipart"),
        (f"curl -o /srv/feed {URL}", "saves the response"),
        (f"curl --http3 {URL}", "--http3"),
        (f"curl -H 'Webhook-Id: 1' {URL}", "controls this header"),
        (f"curl -H 'A: 1' -H 'a: 2' {URL}", "twice"),
        (f"curl -H 'Accept:' {URL}", "removes a header"),
        (f"curl -H 'X-City: Zürich' {URL}", "ASCII"),
        (f"curl -u ops {URL}", "user:password"),
        (f"curl {URL}/café", "Percent-encode"),
        (f"curl {URL}/../x", "segment"),
        ("curl ftp.example/file", "not http"),
        ("wget files.example:pub/file", "not http"),
        (f"wget --user a --password b {URL}", "--auth-no-challenge"),
        (f"curl \u2013s {URL}", "typographic"),
        (f"curl -H \u201cX-A: b\u201d {URL}", "typographic"),
        (f"curl\xa0{URL}", "no-break space"),
        (f"https_proxy=x curl {URL}", "sets a variable"),
        (f"curl {URL} > /srv/feed.json", "saves the response"),
        (f"""curl --json '{{"password":"s3cr3t-value"}}' {URL}""", "body holds a credential"),
    ],
)
def test_what_duebell_cannot_do_faithfully_is_listed_with_its_cause(command, cause):
    imported = daily(command)
    assert (imported.schedules, imported.status) == ([], 3)
    assert cause in imported.report.partition("<stdin>:2: not converted: ")[2].splitlines()[0]
    assert "s3cr3t" not in imported.report


@pytest.mark.parametrize("variable", ["https_proxy=http://proxy.example", "SHELL=/usr/bin/fish"])
def test_a_variable_that_changes_the_call_stops_the_conversion(variable):
    assert f"not converted: {variable.partition('=')[0]}" in daily(f"curl {URL}", above=variable).report


@pytest.mark.parametrize(
    ("line", "cause"),
    [(f"0 0 9 * * * curl {URL}", "sixth time field"), ("export A=b", "cron has no export")],
)
def test_a_line_that_cron_would_misread_does_not_go_to_the_runner(line, cause):
    imported = import_crontab(line, *RUNNER)
    assert (imported.schedules, cause in imported.report) == ([], True)


@pytest.mark.parametrize("wrapper", ["nice", "nice -n 19", "nice -n19", "/usr/bin/nice -10"])
def test_a_priority_does_not_change_the_call(wrapper):
    assert daily(f"{wrapper} curl {URL}").output == daily(f"curl {URL}").output


@pytest.mark.parametrize(
    "output",
    [
        "> /proc/1/fd/1 2>&1",
        ">> /srv/history",
        "2> /tmp/e",
        "> /var/log/app/run",
        "> /tmp/run.log",
        "> /tmp/last-run 2>&1",
        "-o /proc/self/fd/1",
    ],
)
def test_a_job_that_writes_a_log_converts_and_is_told_that_the_log_is_dropped(output):
    imported = daily(f"curl {URL} {output}")
    assert (len(imported.schedules), imported.status) == (1, 0)
    assert "The command wrote a log" in imported.report


def test_nothing_is_executed(tmp_path):
    marker = tmp_path / "ran"
    imported = import_crontab(f"@daily touch {marker}\n@daily curl {URL}/$(touch {marker})\n", *RUNNER)
    assert len(imported.schedules) == 2
    assert not marker.exists()


def retry(attempts, first, longest, statuses="transient", **more):
    waits = {"initialDelaySeconds": first, "maxDelaySeconds": longest}
    return {"maxAttempts": attempts, "statuses": statuses, **waits, **more}


@pytest.mark.parametrize(
    ("command", "limit", "expected"),
    [
        ("curl", 3600, {"maxAttempts": 1}),
        ("curl -m 0 --retry 0", 3600, {"maxAttempts": 1}),
        ("wget -O-", 3600, {"maxAttempts": 1}),
        ("curl --max-time=90.5 --retry 3", 91, retry(4, 1, 4)),
        ("curl --retry 99 --retry-max-time 900", 3600, retry(50, 1, 600, maxAgeSeconds=900)),
        ("timeout 1m curl --retry 2 --retry-delay 20", 60, retry(3, 20, 20, maxAgeSeconds=60)),
        ("wget -O- -T 45 -t 4", 45, retry(4, 1, 3, "none")),
        ("wget -O- -t inf --waitretry 30", 3600, retry(50, 1, 30, "none")),
        ("curl -f --retry 1 --retry-all-errors", 3600, retry(2, 1, 1, "errors")),
    ],
)
def test_a_job_has_the_time_limit_and_retries_that_it_had_and_may_overlap(command, limit, expected):
    schedule, _ = daily(f"{command} {URL}").only()
    assert schedule["delivery"] == {"method": "GET", "maxDurationSeconds": limit, "onOverlap": "allow"}
    assert schedule["retry"] == expected


def test_a_command_for_the_runner_is_sent_once_and_has_an_hour():
    schedule, _ = daily("backup.sh", *RUNNER).only()
    assert (schedule["retry"], schedule["delivery"]["maxDurationSeconds"]) == ({"maxAttempts": 1}, 3600)


def test_a_plain_job_needs_no_warning():
    imported = daily(f"curl -fsS {URL}", above="# Reports\nMAILTO=''")
    assert ("warning" in imported.report, imported.status) == (False, 0)


def test_a_call_without_a_body_has_a_content_type_only_if_the_command_gave_one():
    plain, labelled = (daily(f"curl -X POST {header} {URL}") for header in ("", JSON))
    assert ("headers" in plain.only()[1], "warning" in plain.report) == (False, False)
    assert labelled.only()[1]["headers"] == {"Content-Type": "application/json"}


def test_mail_is_replaced_by_alerts_and_not_by_events():
    report = daily(f"curl {URL}", above="MAILTO=ops@example.com").report
    assert ("duebell alerts set" in report, "events" in report) == (True, False)


@pytest.mark.parametrize("body", ["NaN", '{"a":1,"a":2}', "null", "{broken"])
def test_a_body_that_would_change_as_json_is_sent_as_text_under_its_own_type(body):
    schedule, endpoint = daily(f"curl {JSON} -d '{body}' {URL}").only()
    assert (schedule["data"], schedule["delivery"]["encoding"]) == (body, "text")
    assert endpoint["headers"] == {"Content-Type": "application/json"}


@pytest.mark.parametrize(
    "command",
    ["flock -n /run/a.lock {}", "/usr/bin/flock -xn -E 0 /run/a.lock -c '{}'", "flock --wait=0 ~/a.lock {}"],
)
def test_a_lock_that_is_not_waited_for_skips_overlapping_runs(command):
    assert daily(command.format(f"curl {URL}")).only()[0]["delivery"]["onOverlap"] == "skip"


def test_the_retries_of_a_short_call_under_a_lock_end_before_its_next_time():
    imported = import_crontab(f"* * * * * flock -n /run/a curl -m 10 --retry 9 {URL}")
    assert imported.only()[0]["retry"]["maxAgeSeconds"] == 50


@pytest.mark.parametrize(
    ("lock", "other"),
    [("/run/a.lock", "flock -n $RUN//a.lock backup"), ("~/a", 'cd /srv && flock "${HOME}/a" backup')],
)
def test_a_lock_that_another_line_names_cannot_become_overlap(lock, other):
    imported = import_crontab(f"RUN=/run\n@daily flock -n {lock} curl {URL}\n@weekly {other}\n")
    assert "<stdin>:2: not converted: another line names its lock file" in imported.report


@pytest.mark.parametrize(
    ("typed", "zone"),
    [
        ("US/Eastern", "America/New_York"),
        ("us/pacific", "America/Los_Angeles"),
        ("GB", "Europe/London"),
        ("Etc/UTC", "UTC"),
        ("Etc/GMT+0", "UTC"),
    ],
)
def test_an_alias_becomes_the_zone_that_has_its_rules(typed, zone):
    assert import_crontab(f"@daily curl {URL}", zone=typed).only()[0]["timeZone"] == zone


def test_a_value_that_makes_debians_cron_ignore_the_file_is_pointed_out():
    assert "ignores a whole crontab" in daily(f"curl {URL}", above="MAILTO=").report


def test_text_that_looks_like_a_files_variable_stays_text():
    schedule, endpoint = daily(f"curl -H 'X-Text: ${{A}}' -d 'b=${{B}}' {URL}").only()
    assert (endpoint["headers"]["X-Text"], schedule["data"]) == ("${A}", "b=${B}")


def test_numbers_in_a_body_keep_their_digits():
    body = '{"version":1.10,"rate":0.12345678901234567890123}'
    output = daily(f"curl -d '{body}' {URL}").output
    assert ("version: 1.10\n" in output, "rate: 0.12345678901234567890123\n" in output) == (True, True)


@pytest.mark.parametrize(
    ("times", "advice"),
    [
        ("0 9 * * 6-0", "write 6-7"),
        ("0 9 * * mon-sun", "write 1-7"),
        ("0 9 1 * 1,SAT-SUN", "write 6-7"),
        ("0 9 * * FRI-MON", "matches nothing for the backward range"),
        ("0 22-6 * * *", "matches nothing for the backward range"),
        ("5/15 * * * *", "write 5-59/15"),
        ("0 9 * * 1/2", "write 1-7/2"),
    ],
)
def test_times_at_which_cron_may_never_have_run_the_job_are_left_out(times, advice):
    imported = import_crontab(f"{times} curl {URL}\n", *RUNNER)
    assert (imported.schedules, imported.status) == ([], 3)
    assert advice in imported.report


@pytest.mark.parametrize("weekdays", ["6-7", "0-0", "sun-sat", "1-7/2", "*/2"])
def test_forward_ranges_convert(weekdays):
    assert import_crontab(f"0 9 * * {weekdays} curl {URL}\n").only()[0]["cron"] == f"0 9 * * {weekdays}"


def test_text_that_is_not_utf8_matters_only_where_it_would_be_sent():
    text = (
        f"# Sauvegarde générale\n0 3 * * * curl {URL} # été\n"
        f"""CITY=Zürich\n0 4 * * * curl --json "\\"$CITY\\"" {URL}\nCITY=\n0 5 * * * greet Zoé\n"""
    )
    imported = import_crontab(text.encode("latin-1"), *RUNNER)
    assert imported.output == import_crontab(f"0 3 * * * curl {URL}\n").output
    assert imported.report.count("not converted: it uses text that is not UTF-8") == 2


def test_keys_and_endpoint_names_are_those_of_the_first_release():
    text = (
        f"30 2 * * * curl -fsS -X POST {URL}\n"
        f"""@hourly curl -u ops:pa55word --json '{{"price": 19.90}}' '{URL}/v2?full=1'\n"""
        "0 4 * * 0 /opt/backup.sh --full\n"
    )
    assert [(each["key"], each["endpoint"]) for each in import_crontab(text, *RUNNER).schedules] == [
        ("crontab:run-e35e4562", "crontab:run-8a0e7e95"),
        ("crontab:run-v2-4146a171", "crontab:run-v2-650cf040"),
        ("crontab:backup-sh-4346a058", "crontab:runner-example-500a90d3"),
    ]


def test_a_variable_has_the_value_that_it_had_at_that_line():
    imported = import_crontab(f"V=1\n@daily curl {URL}/$V\nV = '2'\n@daily curl {URL}/$V\n")
    endpoints = imported.file.manifest.endpoints
    assert [endpoints[s["endpoint"]].url for s in imported.schedules] == [f"{URL}/1", f"{URL}/2"]


def test_a_token_that_the_crontab_does_not_set_keeps_its_name():
    _, endpoint = daily(f'curl -H "Authorization: Bearer $DEPLOY_TOKEN" {URL}').only()
    assert endpoint["secretHeaders"] == {"Authorization": "Bearer ${DEPLOY_TOKEN}"}


def test_names_survive_reordering_even_for_lines_that_differ_only_in_a_secret():
    lines = [f"@daily curl -H 'X-Token: secret-{n}' {URL}" for n in "ab"]
    lines += [f"@daily curl {URL}", f"@daily curl {URL}", f"@hourly curl {URL}", "@daily backup.sh"]
    forwards, backwards = (import_crontab("\n".join(order), *RUNNER) for order in (lines, lines[::-1]))
    assert len({schedule["key"] for schedule in forwards.schedules}) == 6
    assert forwards.schedules[:2] == backwards.schedules[:-3:-1]
    assert sorted(map(repr, forwards.schedules)) == sorted(map(repr, backwards.schedules))
    assert forwards.file.manifest.endpoints == backwards.file.manifest.endpoints
    assert len(forwards.file.manifest.endpoints) == 4


def test_changing_a_secret_changes_nothing_in_the_file():
    assert daily(f"curl -u ops:first-one {URL}").output == daily(f"curl -u ops:second-one {URL}").output


def test_a_credential_that_became_a_variable_appears_nowhere_else():
    imported = import_crontab(
        f"X=hunter2hunter2\n# uses hunter2hunter2\n@daily curl -u ops:$X {URL}\n"
        f"@daily curl {URL}/hunter2hunter2\n@daily notify hunter2hunter2\n"
        "@daily hunter2hunter2\n@daily tidy\n",
        *RUNNER,
    )
    assert "hunter2" not in imported.output + imported.report
    assert "2 converted, 3 not converted" in imported.report
    assert "The runner is not sent X" in imported.report


@pytest.mark.parametrize(
    "command",
    [
        "mysqldump -u root -ps3cr3t shop",
        "PGPASSWORD=s3cr3t pg_dump shop",
        f"curl -ku ops:s3cr3t {URL}",
        f"curl -k -H 'Authorization: Basic s3cr3t' {URL}",
        f"curl -k -H 'X-Auth: s3cr3t' {URL}",
        f"curl -k -b sid=s3cr3t {URL}",
        "sync postgres://ops:s3cr3t@db/shop",
    ],
)
def test_a_command_with_a_password_is_not_written_out_for_the_runner(command):
    imported = daily(command, *RUNNER)
    assert "holds a credential" in imported.report
    assert "s3cr3t" not in imported.output + imported.report


def test_the_runner_gets_command_input_user_and_harmless_variables():
    text = 'PATH=/bin\nDB_PASSWORD=abc\n0 9 * * *\tmail\tsend -H "Authorization: Bearer $T" 5\\%%Hi%there\n'
    schedule, endpoint = import_crontab(text, "--system", *RUNNER).only()
    assert endpoint["url"] == "https://runner.example/"
    assert schedule["data"] == {
        "command": 'send -H "Authorization: Bearer $T" 5%',
        "stdin": "Hi\nthere\n",
        "user": "mail",
        "env": {"PATH": "/bin"},
    }


def test_a_user_column_that_does_not_match_the_option_is_pointed_out():
    assert "add --system" in daily(f"root curl {URL}").report
    assert "without --system" in daily(f"curl -s {URL}", "--system").report


@pytest.mark.parametrize(
    ("cron", "zone", "expected"),
    [
        ("*/5 * * * *", "Europe/London", {"repeated hour", "skipped"}),
        ("30 1 * * *", "Europe/London", {"repeated hour", "skipped"}),
        ("30 2 * * *", "America/New_York", {"skipped"}),
        ("30 1 * * *", "America/New_York", {"repeated hour"}),
        ("30 1 * * 1-5", "Europe/London", set()),
        ("*/5 * * * *", "Asia/Tokyo", set()),
        ("0 9 13 * 5", "UTC", {"either one"}),
        ("0 9 */2 * 5", "UTC", {"both must match"}),
    ],
)
def test_timing_warnings_appear_only_where_they_apply(cron, zone, expected):
    report = import_crontab(f"{cron} curl {URL}", zone=zone).report
    assert {
        w for w in ("repeated hour", "skipped", "either one", "both must match") if w in report
    } == expected


def test_an_unknown_cron_tz_stops_the_lines_below_it():
    imported = import_crontab(f"CRON_TZ=EST\n@daily curl {URL}\nCRON_TZ=Etc/UTC\n@daily curl {URL}\n")
    assert "<stdin>:2: not converted: 'EST' is an abbreviation" in imported.report
    assert imported.only()[0]["timeZone"] == "UTC"


def test_a_file_saved_on_windows_reads_like_a_clean_one():
    text = f"# Café\n0 9 * * * curl {URL}\n"
    clean = import_crontab(text)
    assert clean.only()[0]["description"] == "Café"
    assert import_crontab("\ufeff" + text.replace("\n", "\r\n").rstrip())[:2] == clean[:2]


def test_the_name_comes_from_the_file(tmp_path):
    path = tmp_path / "Équipe Ops.cron"
    path.write_text(f"@daily curl {URL}\n")
    assert invoke("crontab", str(path), "--time-zone", "UTC").stdout.startswith("name: equipe-ops\n")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["missing.cron", "--time-zone", "UTC"], 1, "missing.cron: cannot be read"),
        (["-", "--time-zone", "UTC"], 1, "<stdin>: has no lines to import"),
        (["-", "--time-zone", "Europe/Londn"], 2, "Europe/London"),
        (["-", "--time-zone", "UTC", "--runner", "runner"], 2, "http://"),
        (["-", "--time-zone", "UTC", "--name", "a b"], 2, "A-Z"),
    ],
)
def test_bad_arguments_produce_no_file(arguments, status, cause):
    result = invoke("crontab", *arguments, stdin="")
    assert (result.exit_code, result.stdout) == (status, "")
    assert cause in result.stderr
