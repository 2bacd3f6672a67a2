import pytest

from duebell.timing.zones import Tzdata
from tests.importers.importing import tzdata


@pytest.fixture(autouse=True)
def load_zones_once(monkeypatch):
    loaded = tzdata()
    monkeypatch.setattr(Tzdata, "load", lambda: loaded)
