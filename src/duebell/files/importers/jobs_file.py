"""Writes the file of `duebell runner`, which holds an import's commands and their secrets."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import yaml

from duebell.files.format.problems import FileError, Problem
from duebell.files.importers.assembly import Import, runner_endpoint

_FIRST_LINE = b"# Written by `duebell import crontab`, which replaces it. Keep it out of version control.\n"
# Those that Debian's cron reads through pam_env.
_ENVIRONMENT_FILES = ["/etc/environment", "/etc/default/locale"]
# cron has no limit, and this is the endpoint's.
_MAX_JOBS = 100


def write_jobs_file(path: Path, imported: Import, inputs: Path) -> None:
    """All or nothing, and for its owner alone. Raises FileError."""
    jobs = {
        imported.keys[position]: entry.job.command
        for position, entry in enumerate(imported.entries)
        if entry.job and entry.job.command
    }
    content = {
        "endpoint": runner_endpoint(imported.manifest.name),
        "maxJobs": _MAX_JOBS,
        "environmentFiles": _ENVIRONMENT_FILES,
        "jobs": jobs,
    }
    text = yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)
    target = Path(os.path.realpath(path))
    try:
        if cause := _cause_to_keep(target, inputs):
            raise FileError([Problem(str(path), None, f"{cause}. Give --jobs-file another path.")])
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".duebell-") as folder:
            draft = Path(folder, "jobs")
            draft.touch(0o600)
            with draft.open("wb") as stream:
                stream.write(_FIRST_LINE + text.encode())
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
    except OSError as error:
        raise FileError([Problem(str(path), None, f"cannot be written: {error.strerror}.")]) from None


def _cause_to_keep(target: Path, inputs: Path) -> str | None:
    if inputs.resolve() in (target, target.parent):
        return "is part of the input"
    if not target.exists():
        return None
    for stream in (0, 1, 2):
        with suppress(OSError):  # it is closed
            if os.path.samestat(target.stat(), os.fstat(stream)):
                return "is also this command's input or output"
    if not target.is_file():
        return "is not a file"
    with target.open("rb") as existing:
        start = existing.read(len(_FIRST_LINE))
    return None if start in (b"", _FIRST_LINE) else "was not written by an import, so it is not replaced"


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        """Only escapes keep every kind of line end as it is."""
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if data.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.represent_str)
