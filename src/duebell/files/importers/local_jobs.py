"""Turns a crontab's line into a job for `duebell runner`. Its schedule learns only a program's name."""

import re
import shlex
from collections import Counter
from contextlib import suppress
from itertools import groupby, pairwise
from typing import Any

from duebell.files.format.likely_secrets import looks_random
from duebell.files.importers.commands import program_of
from duebell.files.importers.credentials import holds_credential
from duebell.files.importers.cron_lines import CronLine
from duebell.files.importers.flock import paths_in, read_flock
from duebell.files.importers.jobs import Call, Job, NotConverted
from duebell.files.importers.limits import LIMIT_WHEN_NONE
from duebell.files.importers.naming import slug
from duebell.files.importers.request import whole_seconds

# In seconds. The command's own `timeout` acts first, then the runner's limit, and then the server's.
_AFTER_OWN_LIMIT = 10
_AFTER_TIME_LIMIT = 60
_LONGEST_TIME_LIMIT = 604_800 - _AFTER_TIME_LIMIT
# A lost heartbeat stops a command, which under cron would have outlasted a break in the network.
_HEARTBEAT_SECONDS = 300
_PREPARATIONS = ("cd", "test", "[", ".", "source", "export", "set", "umask", "sleep", "command")
_WRAPPERS = ("exec", "env", "nice", "ionice", "nohup", "chronic", "timeout", "flock", "{", "if", "then")
_DURATION = re.compile(r"[0-9]{1,9}(\.[0-9]+)?[smhd]?")


def local_job(line: CronLine, user: str, file: str, lines_naming: Counter[str], rehearses: bool) -> Job:
    """`file` is given for a folder's. `lines_naming` counts the lines in which each path occurs."""
    if not line.command.strip():
        raise NotConverted("it has no command")
    if not line.shell.startswith("/"):
        raise NotConverted("SHELL is not a whole path, so cron could not start it")
    commands = _simple_commands(line.command)
    warnings = []
    if (time_limit := _time_limit(commands)) == LIMIT_WHEN_NONE:
        warnings.append("A command is stopped after an hour. If it needs longer, put timeout before it.")
    elif time_limit > _LONGEST_TIME_LIMIT:
        time_limit = _LONGEST_TIME_LIMIT
        warnings.append("The time limit is cut to 7 days, the longest that Duebell allows.")
    if line.stdin:
        warnings.append("An unescaped % ends the command. The rest of the line is its standard input.")
    command: dict[str, Any] = {
        "command": "true" if rehearses else line.command,
        "stdin": "" if rehearses else line.stdin,
        "user": user,
        "shell": line.environment.get("SHELL"),
        # cron lets a crontab set any variable but LOGNAME.
        "environment": {n: v for n, v in line.environment.items() if n not in ("SHELL", "LOGNAME")},
        "timeLimit": time_limit,
    }
    delivery = {
        "maxDurationSeconds": time_limit + _AFTER_TIME_LIMIT,
        "heartbeatSeconds": _HEARTBEAT_SECONDS,
        "onOverlap": "skip" if _has_its_own_lock(commands, line, lines_naming) else "allow",
    }
    stem = ":".join(filter(None, ["rehearsal" if rehearses else "", slug(file), _program(commands, line)]))
    # The command has no part in the key, whose digest would let a short password be guessed.
    identity = repr((line.timing.fields, user))
    settings = {"retry": {"maxAttempts": 1}, "delivery": delivery}
    return Job(stem, identity, Call(()), settings, warnings, {n: v for n, v in command.items() if v})


def _simple_commands(script: str) -> list[list[str]]:
    """Roughly, and without redirections. It serves only to find a name, a time limit and a lock."""
    lexer = shlex.shlex(script, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        return []
    kept = [word for before, word in pairwise(["", *words]) if not re.fullmatch(r"&?[<>]+[&|]?", before)]
    groups = groupby(kept, lambda word: bool(re.fullmatch(r"[;&|()]+", word)))
    return [list(group) for is_operator, group in groups if not is_operator]


def _program(commands: list[list[str]], line: CronLine) -> str:
    """The first that does the job's work. No argument may be taken for it, since one may be a secret."""
    for words in commands:
        is_lock_next = False
        for before, quoted in pairwise(["", *words]):
            word = quoted.partition(" ")[0]
            program = program_of([word])
            if program in _PREPARATIONS:
                break
            if "`" in word:
                return "command"
            if program in _WRAPPERS or word.startswith("-") or _DURATION.fullmatch(word) or before == "-s":
                is_lock_next |= program == "flock"
            elif is_lock_next:
                is_lock_next = False
            elif not re.match(r"\w+=", word):
                is_name = re.fullmatch(r"[A-Za-z0-9][\w.+-]{0,39}", program) and not looks_random(program)
                return slug(program) if is_name and not holds_credential(word, line.variables) else "command"
    return "command"


def _time_limit(commands: list[list[str]]) -> int:
    """A `timeout` around the whole line is its limit. One around a part can only lengthen the hour."""
    own = sum(seconds for words in commands for seconds in _own_limits(words))
    is_whole = len(commands) == 1 and program_of(commands[0]) == "timeout"
    if own and (is_whole or own >= LIMIT_WHEN_NONE):
        return own + _AFTER_OWN_LIMIT
    return LIMIT_WHEN_NONE


def _own_limits(words: list[str]) -> list[int]:
    # A quoted script, as after `flock -c`, may hold one too.
    words = " ".join(words).split()
    programs = [program_of([word]) for word in words]
    found = []
    if "timeout" in programs:
        for before, word in pairwise(words[programs.index("timeout") :]):
            if before in ("-s", "--signal"):
                continue
            if duration := _DURATION.fullmatch(re.sub(r"^(-k|--kill-after=)", "", word)):
                found.append(duration[0])
            elif not word.startswith("-"):
                break
    elif "curl" in programs:
        found = [word for before, word in pairwise(words) if before in ("-m", "--max-time")]
    return [whole_seconds(each, "timeout") for each in found if _DURATION.fullmatch(each)]


def _has_its_own_lock(commands: list[list[str]], line: CronLine, lines_naming: Counter[str]) -> bool:
    """The command keeps its flock. Skipping as well spares an alert for each run that finds it locked."""
    if len(commands) == 1 and program_of(commands[0]) == "flock":
        with suppress(NotConverted):
            lock, _ = read_flock(commands[0][1:])
            return all(lines_naming[path] == 1 for path in paths_in(lock, line.variables))
    return False
