"""Real tzdata releases for tests and benchmarks. Fetch them once: python -m tests.support.tzdata_releases"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

_TESTS = Path(__file__).parents[1]
CACHE = _TESTS.parent / ".cache" / "tzdata"
CHANGES = json.loads((_TESTS / "tzdata" / "cases" / "tzdata-changes.json").read_text())
VERSIONS = sorted({change[side] for change in CHANGES for side in ("old", "new")})


def iana_name(version: str) -> str:
    """2026.2 is 2026b."""
    year, number = version.split(".")
    return year + chr(ord("a") + int(number) - 1)


def fetch(version: str) -> Path:
    """The release's folder, for --tzdata. It gets its name last, so a broken download is never reused."""
    folder = CACHE / version
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            target = Path(scratch) / version
            install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--no-deps"]
            subprocess.run([*install, "--target", str(target), f"tzdata=={version}"], check=True)
            target.rename(folder)
    return folder


if __name__ == "__main__":
    for each in VERSIONS:
        fetch(each)
