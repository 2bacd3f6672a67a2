import re
import shutil

import pytest

from duebell.worker.recompute import Recompute
from tests.support.tzdata_releases import CACHE
from tests.support.waiting import eventually


@pytest.fixture(scope="session")
def release():
    """The folder of a real release, by its version on PyPI."""

    def release(version):
        if not (CACHE / version).is_dir():
            pytest.skip(f"tzdata {version} is not fetched. Run: python -m tests.support.tzdata_releases")
        return CACHE / version

    return release


@pytest.fixture(scope="session")
def without_vancouver(release, tmp_path_factory):
    """2026b with a zone taken out. No real release has dropped a name that Duebell accepts."""
    folder = shutil.copytree(release("2026.2"), tmp_path_factory.mktemp("gone") / "release")
    zoneinfo = folder / "tzdata" / "zoneinfo"
    (zoneinfo / "America" / "Vancouver").unlink()
    for listing in (zoneinfo / "zone.tab", zoneinfo / "tzdata.zi"):
        listing.write_bytes(re.sub(rb".*America/Vancouver.*\n", b"", listing.read_bytes()))
    return folder


@pytest.fixture
def start_on(start_server, release):
    """Start a server on a release, given as a version or a folder. None is the pinned one."""
    return lambda version, **options: start_server(
        tzdata=release(version) if isinstance(version, str) else version, **options
    )


@pytest.fixture
def restart(start_on):
    """Stop a server, start one on another release, and wait for its recompute."""

    def restart(server, version, **options):
        server.stop()
        server = start_on(version, **options)
        eventually(lambda: server.node.worker.recompute.is_done)
        return server

    return restart


@pytest.fixture
def hold_recompute(monkeypatch):
    """Once this is called, nodes behave as if the recompute had not yet reached any schedule."""

    async def idle(recompute):
        recompute.is_done = True
        return 30

    return lambda: monkeypatch.setattr(Recompute, "run_once", idle)
