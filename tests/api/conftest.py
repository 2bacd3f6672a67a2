"""These tests share a server that has no worker, so nothing is ever called. Each has a project of its own."""

import uuid

import pytest

from tests.support.api import Api
from tests.support.servers import ThreadServer


@pytest.fixture(scope="session")
def idle_servers():
    servers: dict[str, ThreadServer] = {}
    yield servers
    for server in servers.values():
        server.stop()


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request) -> str:
    """Here only the kind, since the databases are shared."""
    return request.param


@pytest.fixture
def admin(request, database, tmp_path_factory) -> ThreadServer:
    cluster = request.getfixturevalue("cluster") if database == "postgresql" else None
    servers = request.getfixturevalue("idle_servers")
    if database not in servers:
        url, folder = cluster and cluster.new_database(), tmp_path_factory.mktemp("api")
        servers[database] = ThreadServer(url, folder, role="api", allowed_destinations=())
    return servers[database]


@pytest.fixture(autouse=True)
def no_wait_for_test_alerts(monkeypatch):
    monkeypatch.setattr("duebell.service.alerts.destinations.TEST_SECONDS", 0)


@pytest.fixture
def new_project(admin):
    return lambda: admin.post("/v1/projects", {"name": uuid.uuid4().hex})["project"]["id"]


@pytest.fixture
def project(new_project) -> str:
    return new_project()


@pytest.fixture
def api(admin, project) -> Api:
    return admin.with_key(project=project)
