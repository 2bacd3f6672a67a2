"""Calls through a real HTTP proxy."""

import json
import time

import pytest

from duebell.delivery.proxy import read_proxy
from duebell.delivery.sender import Sender
from tests.delivery.receivers import LOOPBACK, call, forever, receiver, tls, verdict
from tests.support.oauth_server import OAuthServer
from tests.support.postgres import free_port
from tests.support.tinyproxy import PASSWORD, tinyproxy

pytestmark = pytest.mark.anyio


@pytest.fixture(autouse=True)
def names(dns):
    dns["shop.test"] = dns["127.0.0.1"] = lambda: ["127.0.0.1"]


@pytest.fixture
def proxy(tmp_path):
    with tinyproxy(tmp_path) as proxy:
        yield proxy


async def through(proxy_url, url, no_proxy=(), **changes):
    async with Sender(LOOPBACK, proxy=proxy_url, no_proxy=no_proxy) as sender:
        return await sender.send(call(url, **changes), time.time())


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_the_proxy_gets_the_address_and_the_receiver_its_name(proxy, authority, ca_file, scheme):
    context = tls(authority, "shop.test") if scheme == "https" else None
    async with receiver(tls=context) as server, Sender(LOOPBACK, ca_file, proxy=proxy.url) as sender:
        for _ in range(2):
            reply = await sender.send(call(f"{scheme}://shop.test:{server.port}/job"), time.time())
            assert verdict(reply) == ("succeeded", 200, None)
    assert proxy.requests() == [f"CONNECT 127.0.0.1:{server.port}"]
    assert server.requests[0].headers["host"] == f"shop.test:{server.port}"
    assert "proxy-authorization" not in server.requests[0].headers


async def test_the_guard_holds_for_the_receiver_and_leaves_the_proxy_alone(tmp_path):
    with tinyproxy(tmp_path, "Listen 127.0.0.2") as proxy:
        unguarded = proxy.url.replace("127.0.0.1", "127.0.0.2")
        async with receiver() as server:
            reply = await through(unguarded, server.url, allowed_destinations="")
            assert (reply.error, proxy.requests()) == ("destination_refused", [])
            assert (await through(unguarded, server.url)).outcome == "succeeded"


async def test_a_proxy_that_tunnels_only_to_443_is_named_as_the_cause(tmp_path):
    with tinyproxy(tmp_path, "ConnectPort 443") as proxy:
        async with receiver() as server:
            reply = await through(proxy.url, server.url)
    assert verdict(reply) == ("failed", None, "proxy_refused")
    assert f"403 to CONNECT 127.0.0.1:{server.port}" in reply.detail


async def test_tokens_are_fetched_through_it(proxy):
    with OAuthServer() as oauth:
        async with receiver() as server:
            await through(proxy.url, server.url, auth=json.dumps(oauth.auth()))
    assert proxy.requests() == [f"CONNECT 127.0.0.1:{port}" for port in (oauth.server_port, server.port)]


async def test_no_proxy_goes_round_it(proxy):
    async with receiver() as server:
        reply = await through(proxy.url, f"http://shop.test:{server.port}", ["shop.test"])
    assert (reply.outcome, proxy.requests()) == ("succeeded", [])


async def test_its_faults_are_told_from_a_receivers_and_cost_no_file(proxy):
    closed = f"127.0.0.1:{free_port()}"
    async with receiver() as server, receiver(b"SSH-2.0\r\n") as other, receiver(forever) as silent:
        for proxy_url, url, code, said in [
            (proxy.url.replace(PASSWORD, f"{PASSWORD}x"), server.url, "proxy_refused", "check the login"),
            (f"127.0.0.1:{proxy.port}", server.url, "proxy_refused", "407"),
            (proxy.url, f"http://{closed}", "proxy_failed", "receiver is running"),
            (f"http://u:{PASSWORD}@{closed}", server.url, "proxy_failed", "connection_refused"),
            (other.url, server.url, "proxy_failed", "no HTTP answer"),
            (silent.url, server.url, "connect_timeout", "in time"),
        ]:
            wanted = call(url, timeout_seconds=0.05 if proxy_url == silent.url else 20)
            async with Sender(LOOPBACK, files=4, proxy=proxy_url) as sender:
                for _ in range(4):
                    reply = await sender.send(wanted, time.time())
                    assert verdict(reply) == ("failed", None, code)
            assert said in reply.detail
            assert PASSWORD not in repr(reply)
    assert server.connections == 0


def test_no_proxy_takes_domains_and_networks_as_people_list_them():
    proxy = read_proxy(" HTTP://proxy.test:3128/ ", [" .Corp.test, *.lan,", "10.0.0.0/8 [::1]", "localhost"])
    assert (proxy.host, proxy.port) == ("proxy.test", 3128)
    for host in ("corp.test", "a.b.corp.test.", "nas.lan", "localhost"):
        assert proxy.is_bypassed(host, "1.1.1.1")
    assert proxy.is_bypassed("a.test", "10.1.2.3")
    assert proxy.is_bypassed("::1", "::1")
    assert not proxy.is_bypassed("notcorp.test", "1.1.1.1")
    assert read_proxy("proxy.test:1", ["*"]).is_bypassed("a.test", "1.1.1.1")
    assert read_proxy("", []) is None


@pytest.mark.parametrize(
    ("url", "no_proxy", "said"),
    [
        ("socks5://u:hunter2@proxy.test", [], "http://"),
        ("http://u:hunter2/x@proxy.test", [], "percent-encode"),
        ("http://u:hunter2@", [], "HOST:PORT"),
        ("http://u:hunter2@proxy.test", ["shop.test:8080"], "no scheme or port"),
    ],
)
def test_a_bad_flag_is_refused_without_its_password(url, no_proxy, said):
    with pytest.raises(ValueError, match=said) as refusal:
        read_proxy(url, no_proxy)
    assert "hunter2" not in str(refusal.value)
