"""The last release, taken from this repository's history. It runs on the packages that are installed here."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from tests.support.servers import clean_environment

COMMIT = "6196cf1"
_ROOT = Path(__file__).parents[2]


def released_tree() -> Path:
    """The folder gets its name last, so one that is half written is never used."""
    tree = _ROOT / ".cache" / f"release-{COMMIT}"
    if not tree.exists():
        archive = subprocess.run(["git", "-C", _ROOT, "archive", COMMIT], capture_output=True)
        if archive.returncode:
            raise RuntimeError(
                f"This needs a full git clone, with commit {COMMIT}: {archive.stderr.decode()}"
            )
        tree.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=tree.parent) as scratch:
            unpacked = Path(scratch, "tree")
            unpacked.mkdir()
            subprocess.run(["tar", "-x", "-C", unpacked], input=archive.stdout, check=True)
            with suppress(OSError):  # another test process was quicker
                unpacked.rename(tree)
    return tree


def release_variables() -> dict[str, str]:
    """With these, a Python process imports the release's `duebell`."""
    return {"PYTHONPATH": str(released_tree() / "src")}


def run_on_release(*arguments, server=None, stdin: str = "") -> str:
    """Runs `python ARGUMENTS` in the release's tree, as a client of `server`. Gives its output."""
    client = {"DUEBELL_URL": server.url, "DUEBELL_API_KEY": server.key} if server else {}
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=released_tree(),
        env=clean_environment(**release_variables(), **client),
        input=stdin,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
