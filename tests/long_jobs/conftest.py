import pytest

from tests.long_jobs.jobs import at


@pytest.fixture
def start_job(server, receiver):
    """Makes a callback one-shot that is due now, and gives the headers of its call once that is accepted."""
    receiver.answer = 202
    server.add_endpoint(receiver.url(), name="app")

    def start(key="job", retry=None, **delivery) -> dict:
        now = server.get("/v1/clock")["now"]
        server.put(key, endpoint="app", at=now, retry=retry, delivery={"completion": "callback", **delivery})
        server.advance(now)
        return receiver.calls[-1].headers

    return start


@pytest.fixture
def add_pulled(server):
    """Makes the pull endpoint `workers`, and puts one-shots on it, each due so many seconds in."""
    server.post("/v1/endpoints", {"mode": "pull", "name": "workers"})
    return lambda **seconds: server.put_many(
        {key: {"endpoint": "workers", "at": at(each)} for key, each in seconds.items()}
    )
