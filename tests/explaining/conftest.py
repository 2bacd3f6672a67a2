import pytest


@pytest.fixture
def endpoint(server, receiver) -> str:
    return server.add_endpoint(receiver.url(), circuitBreaker=False)
