"""The files of a folder that is given as an import's input."""

import re
from pathlib import Path

from duebell.files.format.problems import FileError, Problem
from duebell.files.format.source import MAX_BYTES, Source, read_source
from duebell.files.importers.jobs import Entry

_MOST_FILES = 10_000


def read_folder(
    folder: Path, names: str, rule: str, errors: str = "strict"
) -> tuple[list[Source], list[Entry]]:
    """The files whose names match, and an entry for each of the others, which `rule` explains."""
    sources, ignored = [], []
    size = 0
    try:
        paths = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    except OSError as error:
        raise FileError([Problem(str(folder), None, f"cannot be read: {error.strerror}.")]) from None
    for path in paths:
        if re.fullmatch(names, path.name):
            sources.append(read_source(path, errors))
            size += len(sources[-1].text)
        else:
            ignored.append(Entry(1, outcome=f"ignored: {rule}", file=str(path)))
        if size > MAX_BYTES or len(paths) > _MOST_FILES:
            detail = f"holds more than 16 MiB or {_MOST_FILES:,} files. Import it in parts."
            raise FileError([Problem(str(folder), None, detail)])
    return sources, ignored
