import pytest


@pytest.fixture
def put(server, receiver):
    """Puts a schedule that calls the receiver at a path named after its key."""
    return lambda key, **definition: server.put(key, **{"url": receiver.url(f"/{key}")} | definition)


@pytest.fixture
def calls(receiver):
    """The calls that one key's schedule has made."""
    return lambda key: [call for call in receiver.calls if call.path == f"/{key}"]


@pytest.fixture
def times(calls):
    return lambda key: [call.planned_for for call in calls(key)]


@pytest.fixture
def endpoint_control(server):
    """Pauses or resumes the endpoints of these schedules."""

    def control(action: str, *keys: str) -> None:
        for key in keys:
            server.post(f"/v1/endpoints/{server.schedule(key)['endpoint']}/{action}")

    return control
