import pytest

from tests.support.release import release_variables


@pytest.fixture
def released(spawn_server):
    """A server of the release, on the test clock."""
    server = spawn_server(env=release_variables())
    assert server.http.get("/v1/restore").status_code == 404, "today's code was started instead"
    return server
