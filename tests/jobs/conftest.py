import sys

import pytest

from duebell.client import Client, Jobs
from tests.jobs.apps import SECRET


@pytest.fixture
def database(tmp_path):
    """Jobs speak only HTTP, so one database is enough."""
    return f"sqlite:///{tmp_path}/data/duebell.db"


@pytest.fixture
def client(server):
    with Client(server.url, server.key) as client:
        yield client


@pytest.fixture
def jobs(client):
    return Jobs("shop", client=client, secret=SECRET)


@pytest.fixture
def app_folder(tmp_path, monkeypatch):
    """The current folder. What is imported from it is forgotten afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)
