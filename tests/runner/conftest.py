import pytest

from tests.runner.machine import Machine


@pytest.fixture
def database(tmp_path):
    """The runner speaks only HTTP, so one database is enough."""
    return f"sqlite:///{tmp_path}/data/duebell.db"


@pytest.fixture
def machine(server, tmp_path, stopper, monkeypatch):
    monkeypatch.setattr("duebell.runner.run.beat_seconds", lambda _: 0.2)
    monkeypatch.setattr("duebell.runner.run.RETRY_SECONDS", 0.05)
    monkeypatch.setattr("duebell.runner.runner.CLAIM_SECONDS", 1)
    with Machine(server, tmp_path, stopper) as machine:
        yield machine
