"""PostgreSQL fails over to a real standby, and the old primary stays up, read-only."""

from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest

from duebell.server.options import StartupError
from duebell.store.connections.backend import Backend
from duebell.store.errors import Unavailable
from tests.operations.probes import outcomes, status
from tests.support.pgbouncer import pgbouncer
from tests.support.postgres import Cluster, postgres_programs
from tests.support.proxy import Proxy
from tests.support.servers import ThreadServer
from tests.support.waiting import eventually

pytestmark = pytest.mark.skipif(postgres_programs() is None, reason="PostgreSQL is not installed")


@pytest.fixture
def pair(tmp_path):
    """A primary and its standby, and a way to start nodes that stop before these do."""
    with Cluster() as old, Cluster(primary=old) as new, ExitStack() as stack:

        def start(url: str) -> ThreadServer:
            server = ThreadServer(url, tmp_path, clock=None)
            stack.callback(server.stop)
            return server

        yield SimpleNamespace(old=old, new=new, start=start, enter=stack.enter_context)


def both_hosts(first: Cluster, second: Cluster) -> str:
    return f"postgresql://postgres@127.0.0.1:{first.port},127.0.0.1:{second.port}/postgres"


@pytest.mark.parametrize("how", ["recovery", "setting"])
def test_nodes_say_that_the_old_primary_is_read_only_and_follow_to_the_new_one(how, pair, receiver, caplog):
    name = pair.enter(closing(Proxy(pair.old.url())))
    by_name = pair.start(name.url)
    by_list = pair.start(both_hosts(pair.old, pair.new))
    by_name.put("before", delaySeconds=3600, url=receiver.url())

    pair.old.demote(how)

    for node in (by_name, by_list):  # though no call is due, and so nothing is being written
        eventually(lambda node=node: "read-only" in node.http.get("/readyz").text, 10)
        assert (status(node, "/healthz"), status(node, "/readyz")) == (200, 503)
    eventually(lambda: "dispatch loop is waiting for the database, which is read-only" in caplog.text)

    pair.new.promote()
    name.lead_to(pair.new.port)

    for key, node in (("by-name", by_name), ("by-list", by_list)):
        node.put(key, delaySeconds=0, url=receiver.url())  # at the first try
        eventually(lambda key=key, node=node: node.states(key) == ["succeeded"])
        eventually(lambda node=node: status(node, "/readyz") == 200)
        assert node.states("before") == ["planned"]
    assert [outcomes(by_name, call.webhook_id) for call in receiver.calls] == [[("succeeded", None)]] * 2
    assert "ERROR" not in caplog.text


def test_a_standby_is_passed_over_until_it_is_promoted(pair, receiver):
    node = pair.start(both_hosts(pair.new, pair.old))
    node.put("job", delaySeconds=0, url=receiver.url())
    eventually(lambda: node.states("job") == ["succeeded"])

    with pytest.raises(StartupError, match="read-only"):
        pair.start(pair.new.url())

    # PgBouncer goes on greeting its clients as the standby that it first met.
    with pgbouncer(pair.new.url()) as pooled, closing(Backend(pooled)) as backend:
        with pytest.raises(Unavailable, match="read-only"), backend.reading():
            pass
        pair.new.promote()
        with backend.writing() as connection:
            assert connection.exec_driver_sql("UPDATE schedules SET revision = revision").rowcount == 1
