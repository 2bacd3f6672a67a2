"""The text of a file named on the command line."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from duebell.files.format.problems import FileError, Problem

MAX_BYTES = 16 * 1024 * 1024


@dataclass(frozen=True)
class Source:
    file: str
    text: str

    def error(self, line: int | None, detail: str) -> FileError:
        return FileError([Problem(self.file, line, detail)])


def read_source(path: str | Path, errors: str = "strict") -> Source:
    """Read UTF-8 text, with every line end as a line feed. `-` is standard input."""
    file = "<stdin>" if str(path) == "-" else str(path)
    try:
        if str(path) == "-":
            content = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            with Path(path).open("rb") as stream:
                content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise FileError([Problem(file, None, f"cannot be read: {error.strerror}. Check the path.")]) from None
    if len(content) > MAX_BYTES:
        raise FileError([Problem(file, None, "is larger than 16 MiB. Split it into several files.")])
    try:
        text = content.decode("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError([Problem(file, line, "this is not UTF-8 text. Save the file as UTF-8.")]) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileError([Problem(file, line, "this holds a NUL byte. Save the file as UTF-8 text.")])
    return Source(file, re.sub(r"\r\n?", "\n", text))
