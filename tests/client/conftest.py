import pytest

from duebell.client import Client


@pytest.fixture
def database(tmp_path):
    """Clients speak only HTTP, so one database is enough."""
    return f"sqlite:///{tmp_path}/data/duebell.db"


@pytest.fixture
def client(server):
    with Client(server.url, server.key) as client:
        yield client
