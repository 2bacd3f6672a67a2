import pytest

from duebell.timing.zones import Tzdata


@pytest.fixture(scope="session")
def tzdata():
    return Tzdata.load()
