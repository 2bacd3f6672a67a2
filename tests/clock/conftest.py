"""Servers on a clock that a test steps: the node's own on SQLite, and the cluster's on PostgreSQL."""

import pytest

from tests.support.clocks import SteppedClock, faketime_library
from tests.support.postgres import Cluster, postgres_programs


@pytest.fixture(scope="module")
def shared_clock():
    if faketime_library() is None:
        pytest.skip("libfaketime is not installed")
    with SteppedClock() as clock:
        yield clock


@pytest.fixture(scope="module")
def cluster(shared_clock):
    if postgres_programs() is None:
        pytest.skip("PostgreSQL's initdb and pg_ctl are not installed")
    with Cluster(env=shared_clock.env) as cluster:
        yield cluster


@pytest.fixture
def clock(shared_clock):
    shared_clock.set_offset(0)
    return shared_clock


@pytest.fixture
def start_node(clock, database, spawn_server):
    # Python reads the clock so often that a node which never cached the offset would be slow.
    cached = clock.env | {"FAKETIME_NO_CACHE": None, "FAKETIME_CACHE_DURATION": "1"}
    env = cached if database.startswith("sqlite") else None
    return lambda: spawn_server(clock=None, env=env)
