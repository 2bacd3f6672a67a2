"""Fixtures that all tests share. Whatever uses `database` runs once on SQLite and once on PostgreSQL."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from hypothesis import settings

from tests.support.postgres import Cluster, postgres_programs
from tests.support.quick_starts import sharing_between_servers
from tests.support.receiver import Receiver
from tests.support.servers import ProcessServer, ThreadServer

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def quick_starts():
    with sharing_between_servers():
        yield


@pytest.fixture(scope="session")
def cluster():
    if postgres_programs() is None:
        pytest.skip("PostgreSQL's initdb and pg_ctl are not installed")
    with Cluster() as cluster:
        yield cluster


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    """The URL of an empty database. Narrow it with `only_sqlite` or `only_postgresql`."""
    if request.param == "sqlite":
        yield f"sqlite:///{tmp_path}/data/duebell.db"
        return
    cluster = request.getfixturevalue("cluster")
    url = cluster.new_database()
    yield url
    cluster.drop_database(url)


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture(scope="session")
def stopper():
    """Sees servers out while the next test runs."""
    stops = []
    with ThreadPoolExecutor(1) as pool:
        yield lambda server: stops.append(pool.submit(server.stop))
    for stop in stops:
        stop.result()


@pytest.fixture
def start_server(database, tmp_path, stopper):
    """Starts a ThreadServer on the test's database. Call it again for a restart or a second node."""
    with ExitStack() as stack:

        def start(**options) -> ThreadServer:
            server = ThreadServer(**{"database": database, "data_dir": tmp_path / "data"} | options)
            stack.callback(stopper, server)
            stack.callback(server.stop_working)
            return server

        yield start


@pytest.fixture
def spawn_server(database, tmp_path):
    """Like `start_server`, but as a process."""
    with ExitStack() as stack:

        def spawn(*flags, database=database, **options) -> ProcessServer:
            server = ProcessServer(database, tmp_path / "data", *flags, **options)
            stack.callback(server.kill)
            return server

        yield spawn


@pytest.fixture
def server(start_server) -> ThreadServer:
    """On the test clock, at 2027-01-01T00:00:00Z."""
    return start_server()
