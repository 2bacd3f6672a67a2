"""Servers and commands in this process share what a real one works out once: a third of a short test."""

import gc
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace

import pytest
import typer
from sqlalchemy import Engine, MetaData, create_mock_engine
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.util import LRUCache
from starlette import routing

from duebell.delivery import dialling
from duebell.store.schema.tables import metadata
from duebell.timing.zones import Tzdata


@contextmanager
def sharing_between_servers():
    pinned, compiled = cache(Tzdata.load), LRUCache(5000)
    with pytest.MonkeyPatch.context() as patch:
        zones = SimpleNamespace(load=lambda folder: Tzdata.load(folder) if folder else pinned())
        patch.setattr("duebell.server.node.Tzdata", zones)
        patch.setattr(dialling, "tls_context", cache(dialling.tls_context))
        patch.setattr(routing, "compile_path", cache(routing.compile_path))
        # Compiled statements are looked up by their dialect, and each engine has a dialect of its own.
        patch.setattr(DefaultDialect, "__hash__", lambda self: hash(type(self)))
        patch.setattr(DefaultDialect, "__eq__", lambda self, other: type(self) is type(other))
        shared = property(lambda _: compiled, lambda *_: None)
        patch.setattr(Engine, "_compiled_cache", shared, raising=False)
        patch.setattr(metadata, "create_all", _create_tables)
        patch.setattr(typer.main, "get_command", cache(typer.main.get_command))
        gc.freeze()  # as `duebell serve` does
        gc.set_threshold(50_000)
        yield


def _create_tables(connection, **_) -> None:
    for statement in _table_statements(connection.engine.url.drivername):
        connection.exec_driver_sql(statement)


@cache
def _table_statements(driver: str) -> list[str]:
    statements = []
    engine = create_mock_engine(f"{driver}://", lambda statement, *_: statements.append(statement))
    MetaData.create_all(metadata, engine, checkfirst=False)
    return [str(statement.compile(dialect=engine.dialect)) for statement in statements]
