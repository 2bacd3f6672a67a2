"""pytest fixtures for an app's tests. Every pytest run loads this, so the SDK is imported only on use."""

import base64
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from duebell.client import Client, Jobs


@pytest.fixture
def duebell_start() -> str:
    """Where the test clock starts. Override or parametrize this to choose another instant."""
    return "2027-01-01T00:00:00Z"


@pytest.fixture
def duebell(
    duebell_start: str, tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch
) -> Iterator["Client"]:
    """A client of a new, empty server on the test clock, which DUEBELL_URL and DUEBELL_API_KEY name too."""
    from duebell.client import Client
    from duebell.client.local_server import NoServer, local_server

    folder, key = tmp_path_factory.mktemp("duebell"), secrets.token_urlsafe()
    flags = ["--port", "0", "--test-clock", str(duebell_start), "--retention-days", "36500"]
    with ExitStack() as stack:
        try:
            url = stack.enter_context(local_server(folder, *flags, variables={"DUEBELL_ADMIN_KEY": key}))
        except NoServer as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        monkeypatch.setenv("DUEBELL_URL", url)
        monkeypatch.setenv("DUEBELL_API_KEY", key)
        yield stack.enter_context(Client(url, key))


@pytest.fixture
def duebell_secret(monkeypatch: pytest.MonkeyPatch) -> str:
    """A new signing secret, which DUEBELL_SECRET holds too."""
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    monkeypatch.setenv("DUEBELL_SECRET", secret)
    return secret


@pytest.fixture
def serve_jobs(
    duebell: "Client", duebell_secret: str, monkeypatch: pytest.MonkeyPatch
) -> Iterator[Callable[["Jobs"], None]]:
    """Call it with the app's Jobs. They are synced to `duebell`, and run as its clock advances."""
    from duebell.client.jobs.loopback import served_on_loopback

    with ExitStack() as stack:

        def serve(jobs: "Jobs") -> None:
            monkeypatch.setattr(jobs, "_client", duebell)  # in place of any that the app gave it
            jobs.sync(stack.enter_context(served_on_loopback(jobs)))

        yield serve
