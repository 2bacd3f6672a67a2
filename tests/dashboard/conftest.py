import pytest

from tests.dashboard.visitor import Visitor


@pytest.fixture
def visitor(server) -> Visitor:
    """Signed in with the admin key."""
    return Visitor.signed_in(server)


@pytest.fixture
def endpoint(server, receiver) -> str:
    return server.add_endpoint(receiver.url("/hook"), name="mailer")
