import pytest

from duebell.files.format.reader import parse_manifest
from duebell.files.format.source import Source
from duebell.timing.zones import Tzdata


@pytest.fixture(scope="session")
def zones():
    return Tzdata.load()


@pytest.fixture(scope="session")
def parse(zones):
    return lambda text, **variables: parse_manifest(Source("jobs.yaml", text), zones, variables)
