"""`duebell import crontab --jobs-file`, and folders like /etc/cron.d."""

import os
import pwd

import pytest
import yaml

from duebell.runner.jobs_file import read_jobs_file
from tests.files.importers.importing import import_crontab, invoke, run_import

URL = "https://app.example/run"
ME = pwd.getpwuid(os.geteuid()).pw_name


@pytest.fixture
def path(tmp_path):
    return tmp_path / "jobs.yaml"


@pytest.fixture
def convert(path):
    """Gives the import, and its jobs as the runner reads them."""

    def run(text, *options):
        return import_crontab(text, "--jobs-file", str(path), *options), read_jobs_file(path).jobs

    return run


def test_a_command_goes_to_the_runners_file_and_a_call_stays_a_call(convert, path):
    imported, jobs = convert(
        f"SHELL=/bin/bash\nA=1\n# Dump\n0 2 * * * /opt/backup.sh --full\n@daily curl {URL}\n"
    )

    [(key, job)] = jobs.items()
    assert imported.schedules[0] == {
        "key": key,
        "description": "Dump",
        "cron": "0 2 * * *",
        "timeZone": "UTC",
        "endpoint": "crontab:runner",
        "data": {"job": key},
        "retry": {"maxAttempts": 1},
        "delivery": {"maxDurationSeconds": 3660, "heartbeatSeconds": 300, "onOverlap": "allow"},
    }
    assert (job.command, job.shell, job.environment) == ("/opt/backup.sh --full", "/bin/bash", {"A": "1"})
    assert (job.user, job.time_limit, job.retry) == (ME, 3600, False)
    assert imported.file.manifest.endpoints[read_jobs_file(path).endpoint].mode == "pull"
    assert imported.file.manifest.endpoints[imported.schedules[1]["endpoint"]].url == URL
    assert (imported.status, path.stat().st_mode & 0o777) == (0, 0o600)
    assert f"Commands run as {ME}" in imported.report


@pytest.mark.parametrize(
    "command",
    [
        "mysqldump -u root -ps3cr3t shop",
        "PGPASSWORD=s3cr3t pg_dump shop",
        "P=`echo s3cr3t and more` login",
        "flock -n /run/a -c 'push to/s3cr3t'",
        f"curl -ku ops:s3cr3t {URL}",
        f"""curl --json '{{"password":"s3cr3t"}}' {URL}""",
        pytest.param(f"curl {' '.join(f'-H X-{n}:1' for n in range(101))} {URL}", id="too-many-headers"),
    ],
)
def test_a_command_and_its_secrets_are_only_in_the_runners_file(convert, command):
    imported, jobs = convert(f"DB_PASSWORD=hunter2hunter2\n@daily {command}\n")
    assert [job.command for job in jobs.values()] == [command]
    assert not any(secret in imported.output + imported.report for secret in ("s3cr3t", "hunter2"))


def test_a_call_that_would_show_another_lines_secret_goes_to_the_runner(convert):
    imported, jobs = convert(f"@daily curl -u ops:hunterhunter {URL}\n@daily curl {URL}/hunterhunter\n")
    assert (len(imported.schedules), len(jobs), imported.status) == (2, 1, 0)
    assert "hunter" not in imported.output + imported.report


def test_a_key_tells_the_program_and_nothing_of_its_arguments(convert):
    text = "@daily cd /srv && A=1 nice -n 5 flock -n /run/a ./manage.py sync --password {}\n"
    first, second = (convert(text.format(password))[0] for password in ("one", "two"))
    assert first.output == second.output
    assert first.schedules[0]["key"].startswith("crontab:manage-py-")


def test_look_alikes_keep_their_commands_when_lines_are_reordered(convert):
    lines = ["@daily php a.php", "@daily php b.php", "@hourly php a.php"]
    forwards, backwards = (convert("\n".join(order))[1] for order in (lines, lines[::-1]))
    assert (forwards, len(forwards)) == (backwards, 3)


@pytest.mark.parametrize(
    ("command", "seconds"),
    [
        ("timeout 5m backup > /dev/null 2>&1", 310),
        ("timeout -s 9 -k 30 4h backup", 14_440),
        ("cd /srv && timeout 2h backup", 7_210),
        ("flock -n /run/a -c 'timeout 2h backup'", 7_210),
        ("timeout 20 ping", 30),
        ("timeout 20 ping; backup", 3_600),
        ("timeout 50m dump; timeout 20m upload", 4_210),
        (f"cd && curl {URL}", 3_600),
        (f"curl -m 7200 -o /srv/dump {URL}", 7_210),
        ("timeout 30d backup", 604_740),
    ],
)
def test_a_command_is_never_stopped_before_its_own_time_limit(convert, command, seconds):
    imported, jobs = convert(f"@daily {command}")
    assert [job.time_limit for job in jobs.values()] == [seconds]
    assert imported.schedules[0]["delivery"]["maxDurationSeconds"] == seconds + 60


def test_a_shared_lock_stays_in_its_commands_and_an_own_one_also_skips(convert):
    lines = [f"flock -n /run/a curl {URL}", "flock -n /run/a backup", "flock -n /run/b tidy >/dev/null 2>&1"]
    imported, jobs = convert("".join(f"@daily {line}\n" for line in lines))
    assert [job.command for job in jobs.values()] == lines
    assert [each["delivery"]["onOverlap"] for each in imported.schedules] == ["allow", "allow", "skip"]


@pytest.mark.parametrize("text", ["true", "~", "'a': [b] # c", "a\u2028b\x85c\td\x1b", "0x10", '"é" 😀 \\ '])
def test_any_text_reads_back_from_the_runners_file(convert, text):
    [job] = convert(f"A=x{text}x\n@daily {text}%{text}")[1].values()
    assert (job.command, job.stdin, job.environment) == (text, f"{text}\n", {"A": f"x{text}x"})


def test_a_rehearsal_runs_nothing_and_shares_no_name_with_the_real_jobs(convert):
    text = f"@daily backup%input\n@hourly curl {URL}\n"
    (imported, stand_ins), (_, real) = convert(text, "--rehearse"), convert(text)
    assert [(job.command, job.stdin) for job in stand_ins.values()] == [("true", "")] * 2
    assert (list(imported.file.manifest.endpoints), stand_ins.keys() & real.keys()) == (
        ["crontab:runner"],
        set(),
    )


def test_another_users_crontab_keeps_its_user(path):
    import_crontab("@daily backup", "--jobs-file", str(path), "--user", "alice")
    assert [job["user"] for job in yaml.safe_load(path.read_text())["jobs"].values()] == ["alice"]


def test_a_folder_is_read_as_cron_reads_it(tmp_path, path):
    folder = tmp_path / "cron.d"
    folder.mkdir()
    (folder / "app").write_text("A=1\nMAILTO=ops\n@daily www-data tidy\n")
    (folder / "db").write_text("@daily postgres vacuum\n")
    (folder / "db.dpkg-old").write_text("@daily postgres vacuum\n")

    imported = run_import("", "crontab", str(folder), "--time-zone", "UTC", "--jobs-file", str(path))

    jobs = yaml.safe_load(path.read_text())["jobs"]
    assert [(key[:-9], job["user"], job.get("environment")) for key, job in jobs.items()] == [
        ("cron:app:tidy", "www-data", {"A": "1", "MAILTO": "ops"}),
        ("cron:db:vacuum", "postgres", None),
    ]
    for part in (
        f"{folder}/db:1: converted",
        "db.dpkg-old:1: ignored",
        "(app line 2)",
        "(app line 3; db line 1)",
    ):
        assert part in imported.report


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("ops.cron", "part of the input"),
        ("link", "part of the input"),
        ("notes", "not written by an import"),
        ("pipe", "not a file"),
        ("missing/jobs.yaml", "cannot be written"),
    ],
)
def test_no_other_file_is_replaced(tmp_path, target, cause):
    crontab, notes = tmp_path / "ops.cron", tmp_path / "notes"
    crontab.write_text("@daily backup\n")
    notes.write_text("mine\n")
    (tmp_path / "link").symlink_to(crontab)
    os.mkfifo(tmp_path / "pipe")

    result = invoke("crontab", str(crontab), "--time-zone", "UTC", "--jobs-file", str(tmp_path / target))

    assert (result.exit_code, result.stdout, cause in result.stderr) == (1, "", True)
    assert (crontab.read_text(), notes.read_text()) == ("@daily backup\n", "mine\n")
    assert len(list(tmp_path.iterdir())) == 4


def test_an_empty_input_leaves_the_runners_file_alone(convert, path):
    _, jobs = convert("@daily backup")
    assert invoke("crontab", "-", "--time-zone", "UTC", "--jobs-file", str(path), stdin="").exit_code == 1
    assert read_jobs_file(path).jobs == jobs


@pytest.mark.parametrize(
    "options",
    [
        ["--user", "a"],
        ["--rehearse"],
        ["--jobs-file=-"],
        ["--jobs-file=J", "--runner", URL],
        ["--jobs-file=J", "--system", "--user=a"],
    ],
)
def test_options_that_contradict_each_other_are_refused(options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert invoke("crontab", "-", "--time-zone", "UTC", *options, stdin="@daily a b").exit_code == 2
