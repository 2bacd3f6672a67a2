"""Pass whole sets of rows to and from the database as one JSON value.

One statement per set saves round trips on PostgreSQL. On SQLite it saves more: the driver gives up the GIL
for every row, and must then queue for it behind the event loop.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar

import msgspec
from sqlalchemy import ColumnElement, Connection, Select, Subquery, Text, bindparam, cast, column, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.expression import literal_column
from sqlalchemy.sql.functions import FunctionElement

Row = Sequence[Any]

_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder().decode


class _Template(FunctionElement[Any]):
    """SQL that each database spells in its own way. `{0}` and `{1}` are arguments; `{all}` is the list."""

    inherit_cache = True
    spellings: ClassVar[Mapping[str, str]]


@compiles(_Template)
def _spell(element: _Template, compiler: SQLCompiler, **options: Any) -> str:
    arguments = [compiler.process(clause, **options) for clause in element.clauses]
    return element.spellings[compiler.dialect.name].format(*arguments, all=", ".join(arguments))


class _Elements(_Template):
    inherit_cache = True
    name = "elements"
    spellings: ClassVar = {
        "sqlite": "json_each({0})",
        "postgresql": "jsonb_array_elements(CAST({0} AS jsonb))",
    }


class _Among(_Template):
    inherit_cache = True
    spellings: ClassVar = {
        "sqlite": "{0} IN (SELECT value FROM json_each({1}))",
        # An array leaves the planner no join order to get wrong when its statistics are stale.
        "postgresql": "{0} = ANY(ARRAY(SELECT json_array_elements_text(CAST({1} AS json))))",
    }


class PackedRows(_Template):
    inherit_cache = True
    spellings: ClassVar = {
        "sqlite": "json_group_array(json_array({all}))",
        "postgresql": "CAST(COALESCE(json_agg(json_build_array({all})), '[]') AS text)",
    }


def pack(values: object) -> str:
    return _encode(values).decode()


def among(target: ColumnElement[Any], parameter: str = "values") -> ColumnElement[bool]:
    """True where a text column has one of the values packed into the parameter."""
    return _Among(target, bindparam(parameter, type_=Text)).as_comparison(1, 2)


def given(*like: ColumnElement[Any]) -> Subquery:
    """The rows packed into the parameter `rows`, as a table with the names and types of these columns."""
    elements = _Elements(bindparam("rows", type_=Text)).table_valued(column("value"))
    fields = (
        cast(elements.c.value.op("->>")(literal_column(str(place))), type(each.type)).label(each.name)
        for place, each in enumerate(like)
    )
    return select(*fields).subquery("given")


class Packed:
    """A query for `fetch`, which gets all its rows at once. Their order is not kept."""

    def __init__(self, query: Select[*tuple[Any, ...]]) -> None:
        self.plain = query

    @cached_property
    def as_json(self) -> Select[Any]:
        return select(PackedRows(*self.plain.subquery().c))


def fetch(connection: Connection, query: Packed, **parameters: object) -> list[Row]:
    if connection.dialect.name == "postgresql":  # it sends a whole result at once, and is slow to make JSON
        return list(connection.execute(query.plain, parameters).all())
    rows: list[Row] = _decode(connection.execute(query.as_json, parameters).scalar_one())
    return rows


def per_group(groups: Subquery, query: Select[*tuple[Any, ...]]) -> Packed:
    """Run a query that refers to `groups` once for each of them, for `fetch_groups`.

    With ORDER BY and LIMIT, this reads the head of many index ranges in one statement.
    """
    found = Packed(query.correlate(groups)).as_json.scalar_subquery().concat(literal_column("''"))  # as text
    return Packed(select(*groups.c, found.label("found")))


def fetch_groups(
    connection: Connection, statement: Packed, groups: Sequence[Row], **parameters: object
) -> list[tuple[Row, list[Row]]]:
    """Each group with what its query found."""
    rows = fetch(connection, statement, rows=pack(groups), **parameters) if groups else []
    return [(row[:-1], _decode(row[-1])) for row in rows]
