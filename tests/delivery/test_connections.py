"""Reaching a receiver: DNS, the guard, TLS and keep-alive."""

import asyncio
import socket
import ssl
import subprocess
import threading
import time
from datetime import UTC, datetime
from ipaddress import ip_network

import psutil
import pytest
import trustme

from duebell.delivery.guard import AddressGuard
from duebell.delivery.sender import Sender
from tests.delivery.receivers import LOOPBACK, OK, call, receiver, response, send, tls, verdict

pytestmark = pytest.mark.anyio


@pytest.fixture
def bound_socket():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound


@pytest.mark.parametrize("host", ["127.0.0.1", "hooks.test"])
async def test_a_refused_destination_is_not_dialled(host, dns):
    dns["hooks.test"] = lambda: ["127.0.0.1"] * 2
    async with receiver() as server:
        reply = await send(f"http://{host}:{server.port}", AddressGuard([]))
    assert verdict(reply) == ("failed", None, "destination_refused")
    assert "--allow-destination 127.0.0.1/32" in reply.detail
    assert server.connections == 0


async def test_a_closed_port_is_a_failure(bound_socket):
    reply = await send(f"http://127.0.0.1:{bound_socket.getsockname()[1]}")
    assert verdict(reply) == ("failed", None, "connection_refused")


@pytest.mark.parametrize("host", ["missing.test", "x" * 70 + ".test", "two..dots.test"])
async def test_an_unresolvable_name_is_a_failure(host):
    assert verdict(await send(f"http://{host}/")) == ("failed", None, "dns_failed")


@pytest.mark.parametrize("url", ["", "nonsense", "http://", "ftp://hooks.test/", "http://hooks.test:99999/"])
async def test_an_unusable_url_is_a_failure_not_an_exception(url):
    assert verdict(await send(url)) == ("failed", None, "request_invalid")


async def test_slow_names_time_out_as_failures_and_hold_up_no_other(dns):
    release = threading.Event()
    slow_hosts = [f"slow{number}.test" for number in range(40)]
    dns.update(dict.fromkeys(slow_hosts, lambda: release.wait(60) and ["127.0.0.1"]))
    dns["quick.test"] = lambda: ["127.0.0.1"]
    async with receiver() as server, Sender(LOOPBACK) as sender:
        calls = [call(f"http://{host}:{server.port}", timeout_seconds=0.1) for host in slow_hosts]
        try:
            slow = await asyncio.gather(*(sender.send(each, time.time()) for each in calls))
            quick = await sender.send(call(f"http://quick.test:{server.port}"), time.time())
        finally:
            release.set()
    assert set(map(verdict, slow)) == {("failed", None, "connect_timeout")}
    assert quick.outcome == "succeeded"


async def test_calls_to_one_name_share_a_look_up(dns):
    look_ups = []
    dns["hooks.test"] = lambda: look_ups.append(1) or ["127.0.0.1"]
    async with receiver() as server, Sender(LOOPBACK) as sender:
        each = call(f"http://hooks.test:{server.port}", has_retry_to_spare=False)
        for _ in range(2):
            await asyncio.gather(*(sender.send(each, time.time()) for _ in range(5)))
    assert (len(look_ups), len(server.requests)) == (1, 10)


@pytest.mark.parametrize("is_silent", [False, True])
async def test_a_names_next_address_is_tried_when_the_first_refuses_or_is_silent(is_silent, dns):
    dns["hooks.test"] = lambda: ["127.0.0.2", "127.0.0.1"]
    async with receiver() as server:
        with socket.socket() as first, socket.socket() as filler:
            first.bind(("127.0.0.2", server.port))
            if is_silent:  # with its queue full, it drops new connections unanswered
                first.listen(0)
                filler.connect(first.getsockname())
            reply = await send(f"http://hooks.test:{server.port}", AddressGuard([ip_network("127.0.0.0/30")]))
    assert reply.outcome == "succeeded"
    assert (reply.duration_ms >= 240) or not is_silent


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_calls_have_tcp_keepalive(scheme, authority, ca_file):
    async def look_at_the_senders_socket(writer):
        [dialled] = [each for each in psutil.Process().net_connections() if server.port in each.raddr]
        with socket.fromfd(dialled.fd, socket.AF_INET, socket.SOCK_STREAM) as copy:
            seen.append(copy.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE))
            seen.append(copy.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE))
        writer.write(OK)

    seen = []
    async with receiver(look_at_the_senders_socket, tls(authority) if scheme == "https" else None) as server:
        await send(f"{scheme}://127.0.0.1:{server.port}", ca_file=ca_file)
    assert seen == [1, 30]


async def test_a_stalled_handshake_is_a_failure(bound_socket):
    bound_socket.listen()
    reply = await send(f"https://127.0.0.1:{bound_socket.getsockname()[1]}", timeout_seconds=0.2)
    assert verdict(reply) == ("failed", None, "connect_timeout")


@pytest.mark.parametrize(("answer", "code"), [(response(400), "tls_failed"), (b"", "connect_failed")])
async def test_https_to_a_plain_port_is_a_failure(answer, code):
    async def greet(reader, writer):
        await reader.read(65_536)
        writer.write(answer)
        writer.close()

    async with await asyncio.start_server(greet, "127.0.0.1", 0) as server:
        reply = await send(f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}")
    assert verdict(reply) == ("failed", None, code)


async def test_the_ca_file_is_trusted_beside_the_systems_authorities(authority, ca_file, tmp_path):
    system_authority = trustme.CA()
    system_authority.cert_pem.write_to_path(tmp_path / "system.pem")
    for issuer in (authority, system_authority):
        async with receiver(tls=tls(issuer)) as server:
            reply = await send(f"https://127.0.0.1:{server.port}", ca_file=ca_file)
        assert verdict(reply) == ("succeeded", 200, None)


async def test_the_ca_file_may_hold_an_intermediate_alone(authority, ca_file):
    intermediate = authority.create_child_ca()
    intermediate.cert_pem.write_to_path(ca_file)
    async with receiver(tls=tls(intermediate)) as server:
        reply = await send(f"https://127.0.0.1:{server.port}", ca_file=ca_file)
    assert verdict(reply) == ("succeeded", 200, None)


async def test_the_ca_file_may_hold_an_authority_made_with_plain_openssl(tmp_path):
    """It states no key usage, which Python demands by default from 3.13."""
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    for options in (
        "-subj /CN=ca -keyout ca.key -out ca.pem",
        "-subj /CN=app -keyout key -out pem -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1",
    ):
        subprocess.run(f"{request} {options}".split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "pem", tmp_path / "key")
    async with receiver(tls=context) as server:
        reply = await send(f"https://127.0.0.1:{server.port}", ca_file=tmp_path / "ca.pem")
    assert verdict(reply) == ("succeeded", 200, None)


@pytest.mark.parametrize("host", ["hooks.test", "hooks.test."])
async def test_a_certificate_is_checked_against_the_name(host, dns, authority, ca_file):
    dns[host] = lambda: ["127.0.0.1"]
    async with receiver(tls=tls(authority, "hooks.test")) as server:
        assert (await send(f"https://{host}:{server.port}", ca_file=ca_file)).outcome == "succeeded"


@pytest.mark.parametrize("cause", ["issuer", "mismatch", "expired"])
async def test_a_bad_certificate_gets_no_request(cause, authority, ca_file):
    past = {"not_before": datetime(2000, 1, 1, tzinfo=UTC), "not_after": datetime(2001, 1, 1, tzinfo=UTC)}
    context = {
        "issuer": tls(trustme.CA()),
        "mismatch": tls(authority, "other.test"),
        "expired": tls(authority, **past),
    }[cause]
    async with receiver(tls=context) as server:
        reply = await send(f"https://127.0.0.1:{server.port}", ca_file=ca_file)
    assert verdict(reply) == ("failed", None, "certificate_untrusted")
    assert cause in reply.detail
    assert server.requests == []


def test_a_bad_ca_file_is_refused_in_one_line(tmp_path):
    (tmp_path / "text.pem").write_text("not a certificate")
    for name, cause in [("text.pem", "no readable certificate"), ("absent.pem", "No such file")]:
        with pytest.raises(ValueError, match=rf"^The CA file .*{name} .*{cause}.*\.$"):
            Sender(LOOPBACK, tmp_path / name)


@pytest.mark.parametrize("status", [200, 500])
@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_an_ordinary_answer_keeps_its_connection(status, scheme, authority, ca_file):
    async def answer_in_two_parts(writer):
        whole = response(status, b"x" * 8000)
        writer.write(whole[:2000])
        await asyncio.sleep(0.01)
        writer.write(whole[2000:])

    context = tls(authority) if scheme == "https" else None
    async with receiver(answer_in_two_parts, context) as server, Sender(LOOPBACK, ca_file) as sender:
        url = f"{scheme}://127.0.0.1:{server.port}"
        replies = [await sender.send(call(url), time.time()) for _ in range(3)]
    assert {reply.error for reply in replies} == {None if status == 200 else "http_status"}
    assert server.connections == 1


async def test_an_idle_connection_is_not_reused():
    async with receiver() as server, Sender(LOOPBACK) as sender:
        await sender.send(call(server.url), time.time())
        await asyncio.sleep(1.6)
        await sender.send(call(server.url), time.time())
    assert server.connections == 2


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_a_connection_that_the_receiver_closed_costs_no_attempt(scheme, authority, ca_file):
    async def answer_and_close(writer):
        writer.write(OK)
        writer.close()

    context = tls(authority) if scheme == "https" else None
    async with receiver(answer_and_close, context) as server, Sender(LOOPBACK, ca_file) as sender:
        url = f"{scheme}://127.0.0.1:{server.port}"
        await sender.send(call(url), time.time())
        await server.hung_up.wait()
        await asyncio.sleep(0.05)
        assert (await sender.send(call(url), time.time())).outcome == "succeeded"


async def test_an_answer_nobody_asked_for_is_not_taken_for_the_next_calls():
    async def answer_twice(writer):
        writer.write(response(500))
        await asyncio.sleep(0.01)
        writer.write(OK)
        answered.set()

    answered = asyncio.Event()
    async with receiver(answer_twice) as server, Sender(LOOPBACK) as sender:
        await sender.send(call(server.url), time.time())
        await answered.wait()
        await asyncio.sleep(0.05)
        assert (await sender.send(call(server.url), time.time())).status == 500


async def test_a_call_whose_lease_ran_out_while_connecting_is_not_sent():
    async with receiver() as server, Sender(LOOPBACK) as sender:
        reply = await sender.send(call(server.url), time.time(), may_write=lambda: False)
        await sender.send(call(server.url, attempt=2), time.time())
    assert reply is None
    assert [request.headers["duebell-attempt"] for request in server.requests] == ["2"]
