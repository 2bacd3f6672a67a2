"""Runs the `duebell` command in this process, which spares each call an interpreter's start."""

import io
import json
import os
import sys
from typing import NamedTuple
from unittest import mock

from duebell.cli.main import run
from tests.support.servers import clean_environment


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self) -> list[str]:
        """The lines of standard output, without the padding between columns."""
        return [" ".join(line.split()) for line in self.out.splitlines()]


class _Stream(io.TextIOWrapper):
    def __init__(self, text: str = "", is_terminal: bool = False) -> None:
        super().__init__(io.BytesIO(text.encode()), encoding="utf-8", write_through=True)
        self._is_terminal = is_terminal

    def isatty(self) -> bool:
        return self._is_terminal

    def text(self) -> str:
        return self.buffer.getvalue().decode()


def run_duebell(*arguments, env=None, stdin: str = "", typed: str | None = None) -> Ran:
    """`env` holds the only DUEBELL_ variables. With `typed`, standard input is a terminal."""
    out, err = _Stream(), _Stream()
    source = _Stream(stdin if typed is None else typed, is_terminal=typed is not None)
    with (
        mock.patch.dict(os.environ, clean_environment(**env or {}), clear=True),
        mock.patch.multiple(sys, stdin=source, stdout=out, stderr=err),
    ):
        code = run([str(argument) for argument in arguments])
    return Ran(code, out.text(), err.text())


class Terminal:
    """The command, pointed at a server. A call insists on the exit code `code`."""

    def __init__(self, server) -> None:
        self.env = {"DUEBELL_URL": server.url, "DUEBELL_API_KEY": server.key}

    def __call__(self, *arguments, code: int = 0, env=None, **options) -> Ran:
        ran = run_duebell(*arguments, env=self.env | (env or {}), **options)
        assert ran.code == code, ran
        return ran

    def refusal(self, *arguments, code: int = 1, **options) -> str:
        """The one line of a command that must fail, and print nothing else."""
        ran = self(*arguments, code=code, **options)
        assert (ran.out, len(ran.err.splitlines())) == ("", 1), ran
        return ran.err.strip()
