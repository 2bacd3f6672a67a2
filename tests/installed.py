"""Install both distributions away from the checkout, and use each as a newcomer would.

python -m tests.installed DUEBELL_WHEEL DUEBELL_CLIENT_WHEEL
"""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from standardwebhooks import Webhook

from duebell.client import Client
from tests.support.manual import ROOT, blocks
from tests.support.receiver import Receiver
from tests.support.servers import LOOPBACK, clean_environment
from tests.support.waiting import eventually

OLD_PINS = ("sqlalchemy==1.4.54", "tzdata==2024.1")


class Installation:
    """A virtual environment, and an empty folder to work in."""

    def __init__(self, folder: Path, *requirements) -> None:
        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        self.programs, self.folder = folder / "venv/bin", folder / "work"
        self.folder.mkdir()
        self.install(*requirements)

    def install(self, *arguments) -> None:
        self.run("pip", "install", "--quiet", "--disable-pip-version-check", *arguments)

    def run(self, program: str, *arguments, code: int = 0, **variables: str) -> str:
        command = [self.programs / program, *arguments]
        done = subprocess.run(command, capture_output=True, text=True, **self._settings(variables))
        assert done.returncode == code, f"{command}: {done.stdout}{done.stderr}"
        return done.stdout + done.stderr

    @contextmanager
    def running(self, *arguments, **variables: str) -> Iterator:
        """Gives a function that waits for a pattern in the command's output."""
        log = self.folder / f"{arguments[0]}.log"
        with log.open("w") as output:
            command = [self.programs / "duebell", *arguments]
            process = subprocess.Popen(command, stdout=output, stderr=output, **self._settings(variables))
        try:
            yield lambda pattern: eventually(lambda: re.search(pattern, log.read_text()), 60)
        finally:
            process.terminate()
            print(log.read_text())
        assert process.wait(30) == 0

    def _settings(self, variables: dict[str, str]) -> dict:
        return {"cwd": self.folder, "env": clean_environment(PYTHONPATH=None, **variables)}


def check_server(full: Installation) -> None:
    with (
        full.running("serve", "--port", "0", "--allow-destination", LOOPBACK) as said,
        Receiver() as receiver,
    ):
        url = said(r"serving at (\S+)")[1]
        key = (full.folder / "duebell-data" / "admin-key").read_text().strip()
        http = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, trust_env=False)
        created = http.post("/v1/schedules", json={"delaySeconds": 1, "url": receiver.url()})
        [call] = receiver.wait_for(1)
        Webhook(created.raise_for_status().json()["secret"]).verify(call.body, call.headers)
        for page in ("/", "/docs"):  # these need the package's data files
            http.get(page, follow_redirects=True).raise_for_status()
        full.run("duebell", "schedules", "list", "--url", url)


def check_first_job(installation: Installation, **variables: str) -> None:
    """The first example of the jobs page, and then the other commands on its server."""
    (installation.folder / "hello.py").write_text(
        next(b.text for b in blocks("docs/jobs.md") if "file=hello.py" in b.marks)
    )
    with installation.running("dev", "hello:jobs", "--port", "0", **variables) as said:
        url = said(r"DUEBELL_URL=(\S+)")[1]
        installation.run("duebell", "schedules", "trigger", "hello:greet", DUEBELL_URL=url)
        said("Hello at")
        assert "hello:greet" in installation.run("duebell", "schedules", "list", DUEBELL_URL=url)
        assert "matches the code" in installation.run("duebell", "sync", "hello:jobs", DUEBELL_URL=url)
        with installation.running("work", "hello:jobs", DUEBELL_URL=url) as worker_said:
            worker_said("Running the jobs")
        check_runner(installation, url)


def check_runner(installation: Installation, url: str) -> None:
    key = (installation.folder / "duebell-data" / "admin-key").read_text().strip()
    server = {"DUEBELL_URL": url, "DUEBELL_API_KEY": key}
    mark = installation.folder / "ran"
    (installation.folder / "jobs.yaml").write_text(
        f"endpoint: box\njobs:\n  mark:\n    command: touch {mark}\n"
    )
    with Client(url, key) as client:
        client.endpoints.create(name="box", mode="pull")
        client.schedules.create(delay=0, endpoint="box", data={"job": "mark"})
    with installation.running("runner", "jobs.yaml", "--state-dir", "state", **server):
        eventually(mark.exists, 60)


def check_light(light: Installation, full: Installation) -> None:
    light.run("pip", "check")
    assert not re.search("aiohttp|alembic|starlette|uvicorn", light.run("pip", "freeze"))
    assert "Install the package duebell" in light.run("duebell", "serve", code=1)
    assert "DUEBELL_SERVER_PROGRAM" in light.run("duebell", "dev", "hello:jobs", code=1)
    assert "09:00 +09:00" in light.run("duebell", "next", "0 9 * * *", "--time-zone", "Asia/Tokyo")
    check_first_job(light, DUEBELL_SERVER_PROGRAM=str(full.programs / "duebell"))


def check_git_url(installation: Installation, name: str, fragment: str = "") -> None:
    installation.install("--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}{fragment}")
    assert installation.run("duebell", "--version").split()[0] == name


if __name__ == "__main__":
    full_wheel, light_wheel = (Path(each).resolve() for each in sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        full = Installation(Path(scratch, "full"), "--constraint", ROOT / "constraints.txt", full_wheel)
        check_server(full)
        check_first_job(full)
        light = Installation(Path(scratch, "light"), *OLD_PINS, light_wheel)
        check_light(light, full)
        check_git_url(full, "duebell")
        check_git_url(light, "duebell-client", "#subdirectory=packaging/duebell-client")
    print("Both distributions install, and run a job.")
