"""`${NAME}` in a schedules file, and `$${` for a literal `${`.

Values go into the parsed tree, as text, so that none can change the file's structure.
"""

import re
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any

from duebell.definition.http_fields import VALUE_NAME
from duebell.files.format.problems import FileError, Problem
from duebell.files.format.secret_templates import SECRET_FIELDS
from duebell.files.format.source import MAX_BYTES, Source
from duebell.files.format.yaml_tree import Node

Path = tuple[str | int, ...]

_REFERENCE = re.compile(rf"(?P<escape>\$)?\$\{{(?:(?P<name>{VALUE_NAME})\}})?")
_NOT_A_NAME = re.compile(rf"\$\{{(?!{VALUE_NAME}\}})")
_MOST_PROBLEMS = 1000
_LITERAL = "Write $${ for a literal ${."


def escaped(value: Any, path: Path = ()) -> Any:
    """A manifest's fields as a file must spell them, for them to read back with no variables."""
    if isinstance(value, dict):
        return {key.replace("${", "$${"): escaped(child, (*path, key)) for key, child in value.items()}
    if isinstance(value, list):
        return [escaped(child, (*path, index)) for index, child in enumerate(value)]
    if not isinstance(value, str) or _is_secret_template(path):
        return value
    return _NOT_A_NAME.sub("$${", value) if _is_endpoint_url(path) else value.replace("${", "$${")


class Filling:
    """`root` is the tree with its variables filled. A name with no value is left as `<NAME>`."""

    def __init__(self, source: Source, root: Node, values: Mapping[str, str]) -> None:
        self.used: dict[str, str] = {}
        self.problems: list[Problem] = []
        self._source = source
        self._values = values
        self._by_lowered = {name.lower(): name for name in values}
        self._allowance = MAX_BYTES
        self.root = self._node(root, (), root)

    def _node(self, node: Node, path: Path, parent: Node) -> Node:
        if isinstance(node.value, dict):
            return Node(self._mapping(node.value, path, node), node.line)
        if isinstance(node.value, list):
            items = [self._node(child, (*path, index), node) for index, child in enumerate(node.value)]
            return Node(items, node.line)
        if "${" not in node.value or _is_secret_template(path):
            return node
        secrets = parent.child("secretValues") if _is_endpoint_url(path) else None
        kept = secrets.value if secrets and isinstance(secrets.value, dict) else {}
        # As if in quotes, so that a value such as null or 7 stays text.
        return replace(node, value=self._text(node.value, node.line, path, kept), unquoted=False)

    def _mapping(self, children: dict[str, Node], path: Path, node: Node) -> dict[str, Node]:
        filled: dict[str, Node] = {}
        for typed, child in children.items():
            key = self._text(typed, child.line, path) if "${" in typed and _has_free_keys(path) else typed
            if key in filled:
                self._note(
                    child.line,
                    f"with its variables filled, {key[:60]!r} is repeated: "
                    f"line {filled[key].line} has it too. Rename one.",
                )
            filled[key] = self._node(child, (*path, key), node)
        return filled

    def _text(self, text: str, line: int, path: Path, kept: Container[str] = ()) -> str:
        def fill(reference: re.Match[str]) -> str:
            name = reference["name"]
            if name in kept:
                return reference[0]
            if reference["escape"]:
                return reference[0][1:]
            if name is None:
                self._note(line, f"a variable is written ${{NAME}}, in letters, digits and _. {_LITERAL}")
                return "<"
            if name not in self._values:
                self._note(line, self._no_value(name, path))
                return f"<{name}>"
            value = self.used[name] = self._values[name]
            self._allowance -= len(value)
            if self._allowance < 0:
                raise self._source.error(line, "the variables add more than 16 MiB. Use shorter values.")
            return value

        return _REFERENCE.sub(fill, text)

    def _no_value(self, name: str, path: Path) -> str:
        cause = f"${{{name}}} has no value."
        if other := self._by_lowered.get(name.lower()):
            return f"{cause} Did you mean ${{{other}}}? Letter case matters."
        fix = f"{cause} Give it with --var {name}=VALUE or --var-file."
        if _is_endpoint_url(path):
            return f"{fix} For a secret, add {name}: ${{VARIABLE}} under secretValues."
        if _endpoint_field(path) == "headers":
            return f"{fix} For a secret, move the header to secretHeaders. {_LITERAL}"
        if path[2:] == ("url",):
            return f"{fix} For a secret, define an endpoint, with secretValues."
        return f"{fix} {_LITERAL}"

    def _note(self, line: int, detail: str) -> None:
        self.problems.append(Problem(self._source.file, line, detail))
        if len(self.problems) >= _MOST_PROBLEMS:
            raise FileError(self.problems)


def _endpoint_field(path: Path) -> str | int | None:
    return path[2] if len(path) > 2 and path[0] == "endpoints" else None


def _is_secret_template(path: Path) -> bool:
    """Its names are the environment's."""
    if path[:1] == ("alerts",):
        return path[2:] == ("url",)
    field = _endpoint_field(path)
    return field in (*SECRET_FIELDS, "clientCertificate") or (
        field == "auth" and path[3:] == ("clientSecret",)
    )


def _is_endpoint_url(path: Path) -> bool:
    """The server fills those of its names that are under secretValues."""
    return _endpoint_field(path) == "url"


def _has_free_keys(path: Path) -> bool:
    """Whether the mapping's keys are the user's own. A variable never chooses a field."""
    if len(path) > 2:
        return path[2] in ("headers", "secretHeaders", "labels", "data")
    return path in (("endpoints",), ("calendars",), ("alerts",))
