"""The sender keeps within its files, and tells what the node lacks from what a receiver did."""

import asyncio
import errno
import os
import resource
import socket
import threading
import time
from contextlib import AsyncExitStack, contextmanager

import psutil
import pytest

from duebell.delivery.sender import Sender
from duebell.delivery.shortage import ShortageError
from tests.delivery.receivers import LOOPBACK, call, receiver, send

pytestmark = pytest.mark.anyio


@contextmanager
def no_files():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


@pytest.mark.parametrize("host", ["127.0.0.1", "hooks.test"])
async def test_a_node_with_no_files_blames_no_receiver(host, dns):
    dns["hooks.test"] = lambda: ["127.0.0.1"]
    async with receiver() as server, Sender(LOOPBACK) as sender:
        with pytest.raises(ShortageError, match="open files"), no_files():
            await sender.send(call(f"http://{host}:{server.port}"), time.time())
        assert (await sender.send(call(f"http://{host}:{server.port}"), time.time())).outcome == "succeeded"


async def test_a_name_that_seems_unknown_for_want_of_files_is_a_shortage(dns):
    """glibc says so when it cannot open /etc/hosts or a socket."""

    def run_out_of_files():
        starved.enter_context(no_files())
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    dns["hooks.test"] = run_out_of_files
    with pytest.raises(ShortageError, match="open files"):
        async with AsyncExitStack() as starved:
            await send("http://hooks.test")


@pytest.mark.parametrize(
    ("error", "lack"),
    [
        (MemoryError(), "memory"),
        (socket.gaierror(socket.EAI_MEMORY, ""), "memory"),
        (OSError(errno.ENOBUFS, ""), "memory"),
        (OSError(errno.ENFILE, ""), "machine has run out of open files"),
    ],
)
async def test_other_shortages_are_named(error, lack, dns):
    def fail():
        raise error

    dns["hooks.test"] = fail
    with pytest.raises(ShortageError, match=lack):
        await send("http://hooks.test")


async def test_a_look_up_that_never_got_a_thread_is_a_shortage(dns):
    release = threading.Event()
    dns["slow.test"] = dns["queued.test"] = lambda: release.wait(60) and ["127.0.0.1"]
    async with Sender(LOOPBACK, files=16) as sender:
        try:
            slow = await sender.send(call("http://slow.test", timeout_seconds=0.2), time.time())
            with pytest.raises(ShortageError, match="look-ups"):
                await sender.send(call("http://queued.test", timeout_seconds=0.05), time.time())
        finally:
            release.set()
    assert slow.error == "connect_timeout"


async def test_idle_connections_give_way_to_new_ones(dns):
    async with receiver() as server, Sender(LOOPBACK, files=8) as sender:
        most = 0
        for number in range(30):
            dns[f"host{number}.test"] = lambda: ["127.0.0.1"]
            reply = await sender.send(call(f"http://host{number}.test:{server.port}"), time.time())
            assert reply.outcome == "succeeded"
            dialled = [each for each in psutil.Process().net_connections() if server.port in each.raddr]
            most = max(most, len(dialled))
    assert most == 6  # two files are for a look-up


async def test_no_file_is_lost_however_calls_end(dns):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        async with receiver() as server, Sender(LOOPBACK, files=4) as sender:
            for passes in range(12):
                await sender.send(call(f"http://127.0.0.1:{closed.getsockname()[1]}"), time.time())
                await sender.send(call(server.url), time.time(), may_write=lambda: False)
                task = asyncio.create_task(sender.send(call(server.url), time.time()))
                for _ in range(passes):
                    await asyncio.sleep(0)
                task.cancel()
                await asyncio.wait([task])
            both = [sender.send(call(server.url), time.time()) for _ in range(sender.most_calls)]
            assert [reply.outcome for reply in await asyncio.gather(*both)] == ["succeeded"] * 2


async def test_a_node_out_of_local_ports_blames_no_receiver(monkeypatch):
    async def no_port(*_):
        raise OSError(errno.EADDRNOTAVAIL, os.strerror(errno.EADDRNOTAVAIL))

    async with receiver() as server:
        monkeypatch.setattr(asyncio.get_running_loop(), "create_connection", no_port)
        with pytest.raises(ShortageError, match="local ports"):
            await send(server.url)
