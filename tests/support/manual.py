"""Follows a page of the docs as a reader would, from top to bottom, in an empty folder.

| a block fenced as | is |
|---|---|
| `sh` | run command by command, and each must succeed |
| `console` | the same for lines after `$ `, and what follows must be the output; `...` is any text |
| `python` | run, sharing its names with the page's other such blocks |
| `yaml file=NAME`, in any language | saved under that name |
| `sh untested`, or another language | passed over |

`duebell serve` and `duebell listen` stay running until the reader is closed.
"""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from tests.support.servers import clean_environment
from tests.support.terminal import run_duebell
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]
_READY = {"duebell serve": "serving at", "duebell listen": "Listening on"}
_QUOTED = re.compile(r"""'[^']*'|"[^"$`\\]*\"""")
_NEEDS_A_SHELL = re.compile(r"""[|&;<>()$`*?~#\n"]""")


class Block(NamedTuple):
    language: str
    marks: list[str]
    text: str


def blocks(page: str) -> list[Block]:
    """`page` is a path from the repository's root."""
    found = re.findall(r"^```(\w*)(.*)\n((?:.*\n)*?)```$", (ROOT / page).read_text(), re.MULTILINE)
    return [Block(language, marks.split(), text) for language, marks, text in found]


class Reader(contextlib.ExitStack):
    """`replace` maps text in the page, such as a port or a receiver's URL, to what stands in for it."""

    def __init__(self, folder: Path, env: dict | None = None, replace: dict[str, str] | None = None) -> None:
        super().__init__()
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.folder = folder
        self.env = clean_environment(**{"PATH": path, "no_proxy": "*"} | (env or {}))
        self.names = {"__name__": "page"}  # of the Python blocks
        self.outputs: list[str] = []  # of each command so far
        self._replace = replace or {}
        self._logs: dict[str, Path] = {}

    def follow(self, page: str) -> None:
        for block in blocks(page):
            self.take(block)

    def take(self, block: Block) -> None:
        text = block.text
        for shown, actual in self._replace.items():
            text = text.replace(shown, actual)
        if files := [mark.removeprefix("file=") for mark in block.marks if mark.startswith("file=")]:
            (self.folder / files[0]).write_text(text)
        elif "untested" in block.marks:
            return
        elif block.language == "python":
            with contextlib.chdir(self.folder), mock.patch.dict(os.environ, self.env, clear=True):
                exec(text, self.names)
        elif block.language == "sh":
            for command, _ in _commands(text, prompt=""):
                self.run(command)
        elif block.language == "console":
            for command, shown in _commands(text, prompt="$ "):
                output = self.run(command)
                assert _matches(shown, output), f"{command}\nprinted:\n{output}\nbut the page shows:\n{shown}"

    def run(self, command: str) -> str:
        """Its standard error, and then its standard output. Variables that it exports stay set."""
        if lasting := next((start for start in _READY if command.startswith(start)), None):
            code, output = 0, self._start(lasting, command)
        elif command.startswith("duebell ") and not _NEEDS_A_SHELL.search(_QUOTED.sub("", command)):
            with contextlib.chdir(self.folder):
                code, out, err = run_duebell(*shlex.split(command)[1:], env=self.env)
            output = err + out
        else:
            code, output = self._in_shell(command)
        assert code == 0, f"{command}\nexited with {code}:\n{output}"
        self.outputs.append(output)
        return output

    def log(self, start: str) -> str:
        """What the latest `duebell serve` or `duebell listen` has printed so far."""
        return self._logs[start].read_text()

    def _in_shell(self, command: str) -> tuple[int, str]:
        saved = self.folder / ".environment"
        script = f"set -e -o pipefail\n{command}\nenv -0 > {shlex.quote(str(saved))}"
        done = subprocess.run(
            ["bash", "-c", script], cwd=self.folder, env=self.env, input="", capture_output=True, text=True
        )
        if done.returncode == 0:
            self.env = dict(each.split("=", 1) for each in saved.read_text().split("\0") if each)
        return done.returncode, done.stderr + done.stdout

    def _start(self, start: str, command: str) -> str:
        log = self._logs[start] = self.folder / f".log-{len(self.outputs)}"
        with log.open("w") as output:
            process = subprocess.Popen(
                ["bash", "-c", re.sub(r"&\s*(#.*)?$", "", command)],
                cwd=self.folder,
                env=self.env,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.callback(_end, process)
        eventually(lambda: process.poll() is not None or _READY[start] in log.read_text(), 60)
        assert process.poll() is None, log.read_text()
        return log.read_text()


def _end(process: subprocess.Popen) -> None:
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _commands(text: str, prompt: str) -> list[list[str]]:
    """Each command with the output shown for it. A command goes on past a backslash, or inside quotes."""
    found: list[list[str]] = []
    for line in text.replace("\\\n", " ").splitlines():
        if found and _is_open(found[-1][0]):
            found[-1][0] += f"\n{line}"
        elif not line.startswith(prompt):
            found[-1][1] += f"{line}\n"
        elif line.strip() and not line.startswith("#"):
            found.append([line.removeprefix(prompt), ""])
    return found


def _is_open(command: str) -> bool:
    try:
        shlex.split(command, comments=True)
    except ValueError:
        return True
    return False


def _matches(shown: str, output: str) -> bool:
    pattern = ".*".join(re.escape(part.strip()) for part in " ".join(shown.split()).split("..."))
    return re.fullmatch(pattern, " ".join(output.split())) is not None
