"""Install Duebell away from the checkout, and have it deliver one verified call.

python -m tests.installed WHEEL_OR_URL
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
from standardwebhooks import Webhook

from tests.support.receiver import Receiver
from tests.support.servers import LOOPBACK, clean_environment
from tests.support.waiting import eventually

CONSTRAINTS = Path(__file__).parents[1] / "constraints.txt"


def install(source: str, folder: Path) -> Path:
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    programs = folder / "venv" / "bin"
    options = ["--quiet", "--disable-pip-version-check", "--constraint", CONSTRAINTS]
    subprocess.run([programs / "pip", "install", *options, source], check=True)
    return programs / "duebell"


def check(duebell: Path, folder: Path) -> None:
    log = folder / "serve.log"
    settings = {"cwd": folder, "env": clean_environment(PYTHONPATH=None)}
    command = [duebell, "serve", "--port", "0", "--allow-destination", LOOPBACK]
    with log.open("w") as output, Receiver() as receiver:
        server = subprocess.Popen(command, stderr=output, **settings)
        try:
            url = eventually(lambda: re.search(r"serving at (\S+)", log.read_text()))[1]
            key = (folder / "duebell-data" / "admin-key").read_text().strip()
            http = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, trust_env=False)
            created = http.post("/v1/schedules", json={"delaySeconds": 1, "url": receiver.url()})
            [call] = receiver.wait_for(1)
            Webhook(created.raise_for_status().json()["secret"]).verify(call.body, call.headers)
            for page in ("/", "/docs"):  # these need the package's data files
                http.get(page, follow_redirects=True).raise_for_status()
            subprocess.run([duebell, "schedules", "list", "--url", url], check=True, **settings)
        finally:
            server.terminate()
            print(log.read_text())
    assert server.wait(30) == 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(install(sys.argv[1], Path(scratch)), Path(scratch))
    print("The installed package delivered a verified call.")
