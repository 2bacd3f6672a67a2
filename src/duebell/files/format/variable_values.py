"""The values of variables, as `--var` and `--var-file` give them."""

import io
import re

from dotenv.parser import parse_stream

from duebell.definition.http_fields import VALUE_NAME
from duebell.files.format.problems import FileError, Problem
from duebell.files.format.source import Source

NAME_RULE = "A name has letters, digits and _, and does not begin with a digit."


def is_variable_name(name: str) -> bool:
    return re.fullmatch(VALUE_NAME, name) is not None


def parse_values(source: Source) -> dict[str, str]:
    """Lines of NAME=VALUE, as in a .env file. No message repeats a line, which may hold a secret."""
    values: dict[str, str] = {}
    lines: dict[str, int] = {}
    problems = []
    for name, value, (text, start), is_broken in parse_stream(io.StringIO(source.text)):
        line = start + text.removesuffix(text.lstrip()).count("\n")  # the text begins with any blank lines
        if name is None and not is_broken:
            continue
        if name is None or value is None:
            problems.append(Problem(source.file, line, "write this as NAME=VALUE, and close any quotes."))
        elif not is_variable_name(name):
            problems.append(Problem(source.file, line, f"write this as NAME=VALUE. {NAME_RULE}"))
        elif name in values:
            detail = f"{name} is repeated: line {lines[name]} has it too. Remove one."
            problems.append(Problem(source.file, line, detail))
        else:
            values[name], lines[name] = value, line
    if problems:
        raise FileError(problems)
    return values
