"""YAML or JSON as a tree that keeps line numbers and leaves every scalar as the text that was typed."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
from yaml import CSafeLoader, Mark, MarkedYAMLError, events, parse
from yaml.reader import ReaderError

from duebell.files.format.problems import FileError, Problem
from duebell.files.format.source import Source

_MAX_DEPTH = 80
_FIELD_DEPTH = 3  # the file, its list, an item, and the item's field
# Sizes are in characters. Aliases may add this much, and 20 times the file's length.
_ALIAS_ALLOWANCE = 2_000_000
_NODE_SIZE = 10
_BARE_CRON = re.compile(r"""(?:^|[\s{,])(?:cron|schedule)["']?:\s+(@\w+|\*\S*[ \t]+[^\s#,}][^#}]*)""")
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[][{}\n]|[\w.+-]+')
_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")


@dataclass(frozen=True)
class Node:
    value: "str | list[Node] | dict[str, Node]"
    line: int
    unquoted: bool = False
    size: int = _NODE_SIZE
    height: int = 0

    @property
    def is_null(self) -> bool:
        return self.unquoted and self.value in ("", "~", "null", "Null", "NULL")

    def as_text(self) -> Any:
        """Plain lists and dicts, whose scalars are text or None. Models then say what the text means."""
        if isinstance(self.value, dict):
            return {key: child.as_text() for key, child in self.value.items()}
        if isinstance(self.value, list):
            return [child.as_text() for child in self.value]
        return None if self.is_null else self.value

    def child(self, step: str | int) -> "Node | None":
        if isinstance(self.value, dict):
            return self.value.get(str(step))
        if isinstance(self.value, list) and str(step).isdecimal() and int(step) < len(self.value):
            return self.value[int(step)]
        return None

    def line_of(self, path: Iterable[str | int]) -> int:
        """The line of the value at `path`, or of the nearest value around it that exists."""
        node = self
        for step in path:
            if (child := node.child(step)) is None:
                break
            node = child
        return node.line


def parse_documents(source: Source, field_bytes: float = math.inf) -> tuple[list[Node], list[Problem]]:
    """The documents that are not empty, and the faults that did not stop the reading.

    A listed item's field that is sure to exceed `field_bytes` as JSON is refused without reading it all.
    """
    builder = _TreeBuilder(source, _events(source.text), field_bytes)
    try:
        return list(builder.documents()), builder.problems
    except MarkedYAMLError as error:
        raise FileError(_syntax_problems(source, error)) from None
    except ReaderError as error:
        line = source.text.encode().count(b"\n", 0, error.position) + 1
        raise source.error(line, f"holds the control character U+{error.character:04X}. Remove it.") from None


def _events(text: str) -> Iterator[events.Event]:
    """YAML's parser refuses some JSON, such as an escaped emoji, and misreads some, such as U+0085."""
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return iter(parse(text, CSafeLoader))
    return _json_events(text)


def _json_events(text: str) -> Iterator[events.Event]:
    """For valid JSON. The tokens are found here only because no JSON decoder tells their lines."""
    mark = Mark("", 0, 0, 0, None, 0)
    yield events.DocumentStartEvent()
    for found in _JSON_TOKEN.finditer(text):
        match token := found[0]:
            case "\n":
                mark = Mark("", 0, mark.line + 1, 0, None, 0)
            case "[":
                yield events.SequenceStartEvent(None, None, True, mark)
            case "{":
                yield events.MappingStartEvent(None, None, True, mark)
            case "]" | "}":
                yield events.CollectionEndEvent()
            case _ if token.startswith('"'):
                yield events.ScalarEvent(
                    None, None, (False, True), msgspec.json.decode(token), mark, style='"'
                )
            case _:
                yield events.ScalarEvent(None, None, (True, False), token, mark)


def _bare_cron_problems(source: Source) -> list[Problem]:
    return [
        Problem(
            source.file,
            number,
            f"YAML gives a leading {found[1][0]} its own meaning. "
            f'Put the expression in quotes: "{found[1].strip()}"',
        )
        for number, line in enumerate(source.text.split("\n"), 1)
        if (found := _BARE_CRON.search(line)) and not line.lstrip().startswith("#")
    ]


def _syntax_problems(source: Source, error: MarkedYAMLError) -> list[Problem]:
    """The parser's own words, unless the line has an unquoted cron expression."""
    mark = error.problem_mark or Mark("", 0, 0, 0, None, 0)
    line = min(mark.line, source.text.count("\n")) + 1
    bare_crons = _bare_cron_problems(source)
    if any(problem.line == line for problem in bare_crons):
        return bare_crons
    if "{{" in source.text.split("\n")[line - 1]:
        return [Problem(source.file, line, "this is a template. Render it first, as `helm template` does.")]
    begun = error.context_mark
    context = f" {error.context} from line {begun.line + 1}" if begun else ""
    detail = (
        f"not valid YAML or JSON at column {mark.column + 1}: {error.problem}{context}. "
        "Indent with spaces, and put a value with special characters in quotes."
    )
    return [Problem(source.file, line, detail), *bare_crons]


class _TreeBuilder:
    def __init__(self, source: Source, stream: Iterator[Any], field_bytes: float) -> None:
        self.problems: list[Problem] = []
        self._source = source
        self._stream = stream
        self._field_bytes = field_bytes
        self._field_line = self._field_values = 0
        self._anchors: dict[str, Node] = {}
        self._allowance = _ALIAS_ALLOWANCE + 20 * len(source.text)

    def documents(self) -> Iterator[Node]:
        for event in self._stream:
            if isinstance(event, events.DocumentStartEvent):
                self._anchors = {}
                if not (node := self._node(next(self._stream), 0)).is_null:
                    yield node

    def _note(self, line: int, detail: str) -> None:
        self.problems.append(Problem(self._source.file, line, detail))

    def _node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        self._count_towards_field(depth, line)
        if isinstance(event, events.AliasEvent):
            return self._alias(str(event.anchor), line, depth)
        self._check_depth(depth, line)
        if event.tag is not None and event.tag not in _TEXT_TAGS:
            self._note(line, "a leading ! is a YAML tag, and only !!str is read. Put the value in quotes.")
        if isinstance(event, events.ScalarEvent):
            text = event.value
            node = Node(text, line, not event.style and event.tag is None, _NODE_SIZE + len(text))
        else:
            children = list(self._children(depth + 1))
            node = Node(
                children if isinstance(event, events.SequenceStartEvent) else self._mapping(children),
                line,
                size=_NODE_SIZE + sum(child.size for child in children),
                height=1 + max((child.height for child in children), default=0),
            )
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield self._node(event, depth)

    def _count_towards_field(self, depth: int, line: int) -> None:
        if depth <= _FIELD_DEPTH:
            self._field_line, self._field_values = line, 0
        self._field_values += 1
        if self._field_values > self._field_bytes:
            detail = f"this is over the limit of {self._field_bytes:,} bytes as JSON. Send a reference to it."
            raise self._source.error(self._field_line, detail)

    def _check_depth(self, depth: int, line: int) -> None:
        if depth > _MAX_DEPTH:
            raise self._source.error(line, f"nested more than {_MAX_DEPTH} levels deep. Flatten it.")

    def _alias(self, anchor: str, line: int, depth: int) -> Node:
        if (node := self._anchors.get(anchor)) is None:
            bare_crons = _bare_cron_problems(self._source)
            if any(problem.line == line for problem in bare_crons):
                raise FileError(bare_crons)
            raise self._source.error(
                line,
                "a leading * is a YAML alias, but no finished &anchor has that name. Put text in quotes.",
            )
        self._check_depth(depth + node.height, line)
        self._allowance -= node.size
        if self._allowance < 0:
            raise self._source.error(line, "aliases expand to too much data. Use fewer nested aliases.")
        return node

    def _mapping(self, children: list[Node]) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, node in zip(children[::2], children[1::2], strict=True):
            if not isinstance(key.value, str):
                self._note(key.line, "a key must be text. Put a value such as {{ name }} in quotes.")
            elif key.unquoted and key.value == "<<":
                for base in node.value if isinstance(node.value, list) else [node]:
                    if isinstance(base.value, dict):
                        merged = base.value | merged
                    else:
                        self._note(key.line, "<< merges mappings only. Give it an alias of a mapping.")
            elif key.value in own:
                first = own[key.value].line
                self._note(key.line, f"{key.value!r} is repeated: line {first} has it too. Remove one.")
            else:
                # A block begins below its key, but people look for it at the key.
                own[key.value] = Node(node.value, key.line, node.unquoted, node.size, node.height)
        return merged | own
