"""A project's own allowed destinations."""

import time

import pytest

from duebell.delivery.guard import AddressGuard
from duebell.delivery.sender import Sender
from tests.delivery.receivers import LOOPBACK, call, receiver, send

pytestmark = pytest.mark.anyio


def test_they_replace_the_servers_and_leave_public_addresses_open():
    guard = LOOPBACK.for_project("10.1.0.0/16 fd00::/8")
    assert all(map(guard.permits, ["10.1.2.3", "fd00::1", "1.1.1.1"]))
    assert not guard.permits("127.0.0.1")
    assert "127.0.0.1/32 to this project's allowedDestinations" in guard.foreseen_refusal("http://localhost/")
    assert guard is LOOPBACK.for_project("10.1.0.0/16 fd00::/8")
    assert LOOPBACK.for_project(None) is LOOPBACK


async def test_an_empty_list_closes_what_the_server_opens():
    async with receiver() as server:
        reply = await send(server.url, allowed_destinations="")
    assert (reply.error, server.connections) == ("destination_refused", 0)


async def test_a_kept_connection_serves_only_calls_that_may_reach_it():
    async with receiver() as server, Sender(AddressGuard([])) as sender:
        errors = [
            (await sender.send(call(server.url, allowed_destinations=allowed), time.time())).error
            for allowed in ("127.0.0.0/8", None, "10.0.0.0/8", "127.0.0.0/8")
        ]
    assert errors == [None, "destination_refused", "destination_refused", None]
    assert (server.connections, len(server.requests)) == (1, 2)
