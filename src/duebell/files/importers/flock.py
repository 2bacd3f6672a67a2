"""`flock -n FILE COMMAND`, which skips a run while the one before it goes on."""

import getopt
import posixpath
import re

from duebell.files.importers.jobs import NotConverted
from duebell.files.importers.variables import UNKNOWN, Variables

_LONG_OPTIONS = "nonblocking nb exclusive close no-fork verbose wait= timeout= conflict-exit-code="
_NO_WAIT = ("-n", "--nonblocking", "--nb")
_WAIT = ("-w", "--wait", "--timeout")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_LONGEST_PATH = 4096


def read_flock(arguments: list[str]) -> tuple[str, list[str]]:
    """The lock file, and the command. Raises NotConverted for any other use of flock."""
    try:
        options, (lock, *command) = getopt.getopt(arguments, "nxeoFw:E:", _LONG_OPTIONS.split())
    except (getopt.GetoptError, ValueError):
        raise NotConverted("its flock does not take an exclusive lock on a file") from None
    if not any(name in _NO_WAIT or (name in _WAIT and value == "0") for name, value in options):
        raise NotConverted("its flock waits for the lock, and only flock -n is the same as skipping a run")
    if len(command) == 2 and command[0] in ("-c", "--command"):
        return lock, ["sh", "-c", command[1]]
    return lock, command


def plain_path(path: str) -> str:
    """One spelling, whether it comes from a line's text or from its words."""
    return posixpath.normpath(re.sub(r"^~", "$HOME", UNKNOWN.sub(r"$\1", path)))


def paths_in(command: str, variables: Variables) -> set[str]:
    """Every word that might name a lock file, in a command that need not be understood."""

    def value(used: re.Match[str]) -> str:
        return variables.values.get(used[1], f"${used[1]}")[:_LONGEST_PATH]

    text = re.sub(r"[\"']", "", _VARIABLE.sub(value, command))
    return {plain_path(word) for word in re.findall(r"[^\s;&|()<>=`]+", text)}
