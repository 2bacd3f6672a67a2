import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import psutil
import pytest

from duebell.runner.jobs_file import read_jobs_file
from tests.commands.snapshots import everything
from tests.files.importers.original_requests import needs_curl_and_wget, receiver, run_originals
from tests.files.importers.sample_crontab import NAME, SECRETS, TIME_ZONE, crontab_text, sample_lines
from tests.runner.machine import Machine, is_alive
from tests.support.manual import Reader, blocks
from tests.support.waiting import eventually

# Of the 300 lines. The rest are calls, variables and comments.
COMMAND_LINES = int(os.environ.get("DUEBELL_CRONTAB_COMMANDS", "24"))
# Each writes what it sees to the file OUT.
COMMANDS = [
    "root { env | grep -v ^DUEBELL_ | sort; pwd; umask; id; echo $0 $#; } > OUT",
    "mail { env | grep -v ^DUEBELL_ | sort; pwd; id; } > OUT",
    r"root cat > OUT %a\%b%c\\d\e\\%f%%last  ",
    r"""www-data printf '\%s|' 'a\\b' 'c\d' 'e\\\%' "$PADDED" ~ * > OUT""",
    "root cat > OUT",
    "daemon cd /usr && ls -d b* | tr a-z A-Z > OUT; echo é $(echo `echo ü`) >> OUT # note",
    r"root flock -n OUT.lock timeout 5m echo a\  > OUT",
    "root cat > OUT %",
]
VARIABLES = [
    'PADDED = "  x y  "',
    "LOGNAME=other",
    "RAW=$HOME/a\\\\b # c",
    "SHELL=/bin/bash",
    "HOME=/usr/lib",
    "PATH='/usr/sbin:/usr/bin:/bin'",
    'EMPTY=""',
]
# In a mount namespace of its own, so that the daemon sees no job but ours.
PRIVATE_CRON = """
mount --bind cron.d /etc/cron.d && mount --bind /dev/null /etc/crontab &&
mount --bind spool /var/spool/cron && mount -t tmpfs none /run && exec env -i /usr/sbin/cron -f
"""


@needs_curl_and_wget
def test_300_lines_import_and_apply_and_then_send_what_cron_would_have(cli, server, tmp_path):
    with receiver() as (base_url, received):
        lines = sample_lines(base_url)
        run_originals(lines, tmp_path)
        originals = {request.line: request.essence() for request in received}
        received.clear()
        imported = cli(
            "import",
            "crontab",
            "-",
            "--time-zone",
            TIME_ZONE,
            "--name",
            NAME,
            stdin=crontab_text(lines),
            code=3,
        )
        assert "300 lines: 219 converted" in imported.err

        applied = cli("apply", "-", "--yes", stdin=imported.out, env=SECRETS)
        before = everything(server)
        again = cli("apply", "-", "--yes", "--prune", stdin=imported.out, env=SECRETS)
        server.advance("2027-01-01T00:00:00Z")

        assert again.out == "Nothing to change; 219 schedules unchanged.\n"
        assert (everything(server), received) == (before, [])
        assert not any(secret in applied.out + applied.err for secret in (*SECRETS.values(), "whsec_"))
        # Each schedule is paused after its first run, so that a month's wait for the last one stays short.
        schedules = server.items("/v1/schedules")
        for until in ("01-01T01", "01-02T00", "01-04T00", "02-02T00"):
            server.advance(f"2027-{until}:00:00Z")
            done = [each["id"] for each in schedules if each["nextRunAt"] <= f"2027-{until}:00:00.000Z"]
            server.post("/v1/batch", {"operations": [{"op": "pause", "ref": id} for id in done]})

    assert {request.line for request in received} == originals.keys()
    assert [request for request in received if request.essence() != originals[request.line]] == []


@pytest.fixture
def public_folder():
    """Every user can write in it, which pytest's own folders do not allow."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


def mixed_lines(out, url):
    """Each is a job's time and the rest of its line, or None and a whole line."""
    lines = [(None, 'MAILTO=""')]
    variables = iter(VARIABLES)
    for number in range(COMMAND_LINES):
        if number >= len(COMMANDS) and number % 2 == 0:
            lines.append((None, next(variables, "# More")))
        command = COMMANDS[number % len(COMMANDS)].replace("OUT", f"{out}/{number}")
        lines.append((f"{number % 3 + 1} 0 * * *", command))
    lines += [("2 0 * * *", f"root curl -fsS -d n={number} {url}") for number in range(300 - len(lines))]
    return lines


def outputs(folder):
    """Moves them out of the way."""
    found = {path.name: path.read_bytes() for path in folder.iterdir()}
    for name in found:
        (folder / name).unlink()
    return found


def run_under_cron(lines, folder, have_begun):
    (folder / "spool").mkdir()
    (folder / "cron.d").mkdir()
    text = "".join(f"@reboot {rest}\n" if time else f"{rest}\n" for time, rest in lines if "curl" not in rest)
    (folder / "cron.d/jobs").write_text(text)
    cron = subprocess.Popen(["unshare", "-m", "sh", "-c", PRIVATE_CRON], cwd=folder, start_new_session=True)
    try:
        eventually(lambda: cron.poll() is not None or have_begun())
        assert cron.poll() is None
        daemon = psutil.Process(cron.pid)
        eventually(lambda: not any(is_alive(child.pid) for child in daemon.children()))
    finally:
        cron.kill()
        cron.wait()


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("/usr/sbin/cron"), reason="needs root and cron")
def test_300_mixed_lines_run_and_each_command_sees_what_it_sees_under_debians_cron(
    cli, server, receiver, tmp_path, public_folder, stopper
):
    lines = mixed_lines(public_folder, receiver.url())
    run_under_cron(lines, tmp_path, lambda: len(list(public_folder.glob("*[0-9]"))) == COMMAND_LINES)
    under_cron = outputs(public_folder)

    with Machine(server, tmp_path, stopper, endpoint=None) as machine:
        text = "".join(f"{time or ''} {rest}\n" for time, rest in lines)
        options = ("--system", "--time-zone", "UTC", "--jobs-file", machine.file)
        imported = cli("import", "crontab", "-", *options, stdin=text)
        cli("apply", "-", "--yes", stdin=imported.out)
        machine.start()
        for minute in (1, 2, 3):
            server.advance(f"2027-01-01T00:0{minute}:00Z")
            eventually(lambda: not is_busy(server), 120)

    jobs = [rest for time, rest in lines if time]
    assert f"300 lines: {len(jobs)} converted, 0 not converted" in imported.err
    assert len(server.items("/v1/occurrences", state="succeeded")) == len(jobs)
    assert outputs(public_folder) == under_cron
    assert sorted(call.body.decode() for call in receiver.calls) == sorted(
        job.split()[4] for job in jobs if "curl" in job
    )


def is_busy(server):
    return any(
        server.get("/v1/occurrences", state=state, limit=1)["items"] for state in ("due", "dispatching")
    )


def test_the_runner_page(server, tmp_path, stopper):
    env = {"DUEBELL_URL": server.url, "DUEBELL_API_KEY": server.key}
    with Reader(tmp_path, env) as reader, Machine(server, tmp_path, stopper, endpoint=None) as machine:
        reader.follow("docs/runner.md")
        machine.start()
        eventually(lambda: server.items("/v1/occurrences", state="succeeded"))


def test_the_page_on_moving_a_crontab(server, receiver, tmp_path, stopper):
    env = {"DUEBELL_URL": server.url, "DUEBELL_API_KEY": server.key}
    replace = {"https://app.example.com": receiver.url(""), "/opt/backup.sh": f"touch {tmp_path}/done"}
    replace["$HOME"] = str(tmp_path)
    page = blocks("docs/moving-a-crontab.md")
    switch = next(place for place, block in enumerate(page) if "--prune" in block.text)

    def follow(part, day):
        """Whether the command has run by the end of that day, and how many calls were made."""
        for block in part:
            reader.take(block)
        for time in ("02:00", "02:30"):
            runner.runner.reload(read_jobs_file(machine.file))
            server.advance(f"{day}T{time}:00Z")
            eventually(lambda: not is_busy(server))
        return (tmp_path / "done").exists(), len(receiver.calls)

    with (
        Reader(tmp_path, env, replace) as reader,
        Machine(server, tmp_path, stopper, endpoint=None) as machine,
    ):
        for block in page[:switch]:
            reader.take(block)
        runner = machine.start()
        assert follow([], "2027-01-01") == (False, 0)
        assert len(server.items("/v1/occurrences", state="succeeded")) == 2
        assert follow(page[switch:], "2027-01-02") == (True, 1)
