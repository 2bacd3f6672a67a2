"""A crontab's timed line, as Debian's cron hands it to the shell."""

import re
from dataclasses import dataclass
from functools import cached_property

from duebell.files.importers.timing import Timing
from duebell.files.importers.variables import Variables

_SETTINGS_OF_CRON = ("CRON_TZ", "MAILTO", "MAILFROM", "RANDOM_DELAY")
_COMMAND = re.compile(r"(?:[^\\%]|\\.?)*+")


@dataclass
class CronLine:
    timing: Timing
    user: str | None
    typed: str
    command: str
    stdin: str
    environment: dict[str, str]  # all that the crontab has set so far
    above: str

    @property
    def shell(self) -> str:
        return self.environment.get("SHELL", "/bin/sh")

    @cached_property
    def variables(self) -> Variables:
        return Variables({n: v for n, v in self.environment.items() if n not in _SETTINGS_OF_CRON})


def split_at_percent(typed: str) -> tuple[str, str]:
    """The command, and its standard input, in which each further % is a line end.

    A double backslash is halved in the command, and kept in the input.
    """
    head = _COMMAND.findall(typed)[0]
    command = re.sub(r"\\([\\%])", r"\1", head)
    if not (trimmed := command.rstrip(" \t")).endswith("\\"):
        command = trimmed
    stdin = re.sub(r"\\?%", lambda found: "\n" if found[0] == "%" else "%", typed[len(head) + 1 :])
    return command, stdin + "\n" if stdin and not stdin.endswith("\n") else stdin
