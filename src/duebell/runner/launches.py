"""What a job's command is started with. It gets what Debian's cron gives, and nothing of the runner's."""

import re
import stat
from pathlib import Path

from duebell.client import Delivery, wire
from duebell.runner.accounts import find_account
from duebell.runner.jobs_file import Job
from duebell.runner.supervisor import Launch

_PATH = "/usr/bin:/bin"
_ASSIGNMENT = re.compile(r"^[ \t]*(?:export )?(\w+)=([^#\n]*)", re.M | re.ASCII)
_SECRET_NAME = re.compile(
    r"token|secret|passw|passphrase|credential|cookie|webhook|key$|(^|_)(pass|pwd?|auth|jwt|dsn|pat)($|_)",
    re.I,
)
_PASSWORD_IN_URL = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
# Shorter values occur in ordinary output by chance.
_SHORTEST_SECRET = 4


def call_variables(call: Delivery) -> dict[str, str]:
    """All that a command learns of its call."""
    variables = {
        "DUEBELL_OCCURRENCE_ID": call.id,
        "DUEBELL_ATTEMPT": str(call.attempt),
        "DUEBELL_DATA": wire.encode(call.data).decode(),
    }
    if call.planned_for:
        planned_for = call.planned_for.isoformat(timespec="milliseconds")
        variables["DUEBELL_PLANNED_FOR"] = planned_for.replace("+00:00", "Z")
    return variables


def launch_of(job: Job, environment_files: list[str], from_call: dict[str, str]) -> Launch:
    """Raises OSError or ValueError."""
    account = find_account(job.user)
    environment: dict[str, str] = {}
    for path in environment_files:
        environment |= _read_environment(Path(path))
    environment |= {"HOME": account.home, "PATH": _PATH, "SHELL": job.shell, "LOGNAME": account.name}
    environment |= job.environment
    return Launch(
        arguments=[job.shell, "-c", job.command],
        folders=[job.folder] if job.folder else [environment["HOME"], "/"],
        environment=environment | from_call,
        stdin=job.stdin,
        identity=account.identity,
        time_limit=job.time_limit,
        retry=job.retry,
        secrets=_secrets(environment),
    )


def _read_environment(path: Path) -> dict[str, str]:
    """As pam_env reads one: a file may be missing, # begins a comment anywhere, and nothing is expanded."""
    if not path.is_file():
        return {}
    if path.stat().st_mode & stat.S_IWOTH:
        raise ValueError(f"{path} may be changed by any user. Use chmod o-w.")
    text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    return {
        name: re.sub(r"""["']$""", "", value[1:]) if value.startswith(("'", '"')) else value
        for name, value in _ASSIGNMENT.findall(text)
    }


def _secrets(environment: dict[str, str]) -> list[str]:
    named = [value for name, value in environment.items() if _SECRET_NAME.search(name)]
    in_urls = [password for value in environment.values() for password in _PASSWORD_IN_URL.findall(value)]
    return [secret for secret in (*named, *in_urls) if len(secret) >= _SHORTEST_SECRET]
