"""The runner's file: the endpoint to claim from, and the commands that a call may name."""

import re
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from duebell.files.format.durations import parse_duration
from duebell.files.format.problems import FileError, Problem
from duebell.files.format.source import read_source
from duebell.files.format.yaml_tree import Node, parse_documents
from duebell.runner.accounts import find_account

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:@-]{0,199}")
_MOST_JOBS_AT_ONCE = 1000
_LONGEST_TIME_LIMIT = 604_800


@dataclass(frozen=True)
class Job:
    command: str
    shell: str = "/bin/sh"
    folder: str | None = None
    environment: dict[str, str] = field(default_factory=dict)
    stdin: str = ""
    user: str | None = None
    time_limit: int | None = None
    retry: bool = False


@dataclass(frozen=True)
class JobsFile:
    endpoint: str
    jobs: dict[str, Job]
    max_jobs: int = 10
    environment_files: list[str] = field(default_factory=list)


def read_jobs_file(path: Path) -> JobsFile:
    """Raises FileError, with every problem. None quotes a command or a variable's value."""
    if not path.is_file():
        raise FileError([Problem(str(path), None, "is not a file. Check the path.")])
    source = read_source(path)
    if path.stat().st_mode & stat.S_IWOTH:
        raise source.error(None, "may be changed by any user, who could then run commands. Use chmod o-w.")
    documents, problems = parse_documents(source)
    if len(documents) != 1:
        raise source.error(None, "must hold one YAML document, with an endpoint and jobs.")
    reader = _Reader(source.file, problems)
    settings = reader.file(documents[0])
    if problems:
        raise FileError(problems)
    return JobsFile(**settings)


@dataclass
class _Reader:
    """Each check takes a node, and gives its value or raises ValueError."""

    name: str
    problems: list[Problem]

    def file(self, node: Node) -> dict[str, Any]:
        checks: dict[str, Callable[[Node], object]] = {
            "endpoint": lambda node: _name(_text(node).strip()),
            "maxJobs": _max_jobs,
            "environmentFiles": _paths,
            "jobs": self._jobs,
        }
        return self._section("the file", node, checks, required=("endpoint", "jobs"))

    def _jobs(self, node: Node) -> dict[str, Job]:
        checks: dict[str, Callable[[Node], object]] = {
            "command": _command,
            "shell": _path,
            "folder": _path,
            "environment": _environment,
            "stdin": _text,
            "user": _user,
            "timeLimit": _time_limit,
            "retry": _switch,
        }
        jobs = {}
        for name, child in _mapping(node).items():
            try:
                settings = self._section(_name(name), child, checks, required=("command",))
            except ValueError as error:
                self._note(child, f"a job's name {error}")
                continue
            if "command" in settings:
                jobs[name] = Job(**settings)
        return jobs

    def _section(
        self, subject: str, node: Node, checks: dict[str, Callable[[Node], object]], required: tuple[str, ...]
    ) -> dict[str, Any]:
        given = node.value if isinstance(node.value, dict) else {}
        for name in required:
            if name not in given:
                self._note(node, f"{subject} has no {name}. Add a line that begins with {name}:")
        settings = {}
        for name, child in given.items():
            if name not in checks:
                likely = get_close_matches(name[:40], checks, n=1) or checks
                self._note(child, f"{name[:40]!r} is not a setting of {subject}. Use {', '.join(likely)}.")
            else:
                try:
                    settings[re.sub(r"(?=[A-Z])", "_", name).lower()] = checks[name](child)
                except ValueError as error:
                    self._note(child, f"{name}: {error}")
        return settings

    def _note(self, node: Node, detail: str) -> None:
        self.problems.append(Problem(self.name, node.line, detail))


def _text(node: Node) -> str:
    if not isinstance(node.value, str):
        raise ValueError("must be text. Put it in quotes if it begins with [ or {.")
    if "\0" in node.value:
        raise ValueError("cannot hold a NUL character.")
    return node.value


def _mapping(node: Node) -> dict[str, Node]:
    if not isinstance(node.value, dict):
        raise ValueError("must be a mapping. Begin each line below it with a name and a colon.")
    return node.value


def _name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise ValueError("must be 1 to 200 of A-Z a-z 0-9 . _ : @ - and start with a letter or digit.")
    return name


def _command(node: Node) -> str:
    if not _text(node).strip():
        raise ValueError("is empty.")
    return _text(node)


def _path(node: Node) -> str:
    if not (path := _text(node).strip()).startswith("/"):
        raise ValueError("must be a whole path, which begins with /.")
    return path


def _paths(node: Node) -> list[str]:
    if not isinstance(node.value, list):
        raise ValueError("must be a list, such as [/etc/environment].")
    return [_path(child) for child in node.value]


def _environment(node: Node) -> dict[str, str]:
    variables = _mapping(node)
    if not all(re.fullmatch(r"[^=\s\0]+", name) for name in variables):
        raise ValueError("a variable's name cannot hold = or a space. Write NAME: value.")
    return {name: _text(child) for name, child in variables.items()}


def _user(node: Node) -> str:
    return find_account(_text(node).strip()).name


def _max_jobs(node: Node) -> int:
    text = _text(node).strip()
    if not re.fullmatch(r"[0-9]{1,4}", text) or not 1 <= int(text) <= _MOST_JOBS_AT_ONCE:
        raise ValueError(f"must be a whole number from 1 to {_MOST_JOBS_AT_ONCE}.")
    return int(text)


def _time_limit(node: Node) -> int:
    if not 1 <= (seconds := parse_duration(_text(node))) <= _LONGEST_TIME_LIMIT:
        raise ValueError("must be from 1 second to 7 days.")
    return seconds


def _switch(node: Node) -> bool:
    if (word := _text(node).strip().lower()) not in ("true", "yes", "on", "false", "no", "off"):
        raise ValueError("must be true or false. The schedule says how often.")
    return word in ("true", "yes", "on")
