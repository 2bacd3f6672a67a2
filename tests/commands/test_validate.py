from tests.support.terminal import run_duebell

ENDPOINTS = {"api": {"url": "https://app.example/${HOOK}", "secretValues": {"HOOK": "${UNSET}"}}}


def test_a_file_is_validated_with_no_server_key_or_secret(file):
    path = file({"key": "a", "cron": "@daily", "endpoint": "api"}, endpoints=ENDPOINTS)

    assert run_duebell("validate", path) == (0, f"{path} is valid: 1 schedule and 1 endpoint.\n", "")


def test_every_fault_of_every_file_is_reported_with_its_line(file):
    good = file({"key": "a", "cron": "@daily"}, name="good")
    bad = file({"key": "a", "cron": "0 0 30 2 *"}, {"key": "a", "cron": "@daily"}, name="bad")

    ran = run_duebell("validate", bad, good, "-", stdin="name: piped")

    assert (ran.code, ran.out) == (1, f"{good} is valid: 1 schedule and 0 endpoints.\n")
    assert [line.split(": ")[0] for line in ran.err.splitlines()] == [f"{bad}:7", f"{bad}:11", "<stdin>:1"]
