import json

import pytest

from tests.support.terminal import Terminal


@pytest.fixture
def database(tmp_path):
    """Commands speak only HTTP, so one database is enough unless a test asks for both."""
    return f"sqlite:///{tmp_path}/data/duebell.db"


@pytest.fixture
def cli(server):
    return Terminal(server)


@pytest.fixture
def file(tmp_path, receiver):
    """Writes a schedules file, in which a schedule calls the receiver unless it says otherwise."""

    def write(*schedules, name="ops", **rest):
        listed = [each if "endpoint" in each else {"url": receiver.url()} | each for each in schedules]
        path = tmp_path / f"{name}.json"
        path.write_text(json.dumps({"name": name, **rest, "schedules": listed}, indent=1))
        return path

    return write
