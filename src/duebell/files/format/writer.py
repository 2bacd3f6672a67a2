"""Writes a schedules file that reads back the same, here and in other YAML readers."""

import re
import sys
from decimal import Decimal
from typing import Any

import msgspec
from yaml import MappingNode, Node, SafeDumper, ScalarNode, SequenceNode, serialize

from duebell.files.format.data import compact_json
from duebell.files.format.models import Manifest
from duebell.files.format.variables import escaped

_SAFE_UNQUOTED = re.compile(r"[A-Za-z][A-Za-z0-9 ._:/@?=&%+,()${}-]*")
_KEYWORDS = {"true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "infinity"}
_TAG = "tag:yaml.org,2002:"


def write_json(manifest: Manifest) -> str:
    return msgspec.json.format(compact_json(escaped(manifest.fields()))) + "\n"


def write_yaml(manifest: Manifest) -> str:
    text: str = serialize(
        _node(escaped(manifest.fields())), Dumper=_IndentedLists, width=sys.maxsize, allow_unicode=True
    )
    return text


class _IndentedLists(SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _node(value: Any) -> Node:
    if isinstance(value, dict):
        pairs = [(_node(key), _node(child)) for key, child in value.items()]
        return MappingNode(_TAG + "map", pairs, flow_style=False)
    if isinstance(value, list):
        return SequenceNode(_TAG + "seq", [_node(child) for child in value], flow_style=False)
    if isinstance(value, str):
        unquoted = _SAFE_UNQUOTED.fullmatch(value) and value.lower() not in _KEYWORDS
        return ScalarNode(_TAG + "str", value, style=None if unquoted else '"')
    text = compact_json(value).lower()
    if isinstance(value, float | Decimal) and not text.lstrip("-").isdecimal():
        return ScalarNode(_TAG + "float", _for_every_yaml(text))
    kind = "null" if text == "null" else "bool" if isinstance(value, bool) else "int"
    return ScalarNode(_TAG + kind, text)


def _for_every_yaml(number: str) -> str:
    """YAML 1.1 takes 1e20 for text. 1.e+20 is a number in every version, and has the same digits."""
    return re.sub(r"e(?=\d)", "e+", re.sub(r"^(-?\d+)e", r"\1.e", number))
