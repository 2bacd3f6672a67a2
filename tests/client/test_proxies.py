"""The proxy and certificate variables of the environment, as the SDK and CLI read them."""

import os
import select
import socket
import ssl
import threading

import httpx
import pytest
import trustme

from duebell.client import Client, DuebellError
from duebell.client.proxies import proxy_for
from tests.support.receiver import Receiver
from tests.support.terminal import run_duebell

NO_SCHEDULES = (200, {}, b'{"items": [], "nextCursor": null}')


@pytest.fixture(autouse=True)
def no_inherited_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def list_schedules(url, **env):
    return run_duebell("schedules", "list", "--url", url, env={"DUEBELL_API_KEY": "key", **env})


@pytest.fixture
def socks_proxy(receiver):
    """Leads its first client to the receiver, whichever host it asks for."""

    def serve():
        with listener.accept()[0] as client, socket.create_connection(receiver.server_address) as target:
            for answer in (b"\5\0", b"\5\0\0\1" + bytes(6)):
                client.recv(512)
                client.sendall(answer)
            other = {client: target, target: client}
            while data := (source := select.select(other, [], [])[0][0]).recv(65_536):
                other[source].sendall(data)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"socks5://127.0.0.1:{listener.getsockname()[1]}"


def test_a_socks_proxy_is_used(socks_proxy, receiver):
    receiver.answer = NO_SCHEDULES
    assert list_schedules("http://duebell.invalid", ALL_PROXY=socks_proxy).code == 0
    assert [call.headers["host"] for call in receiver.calls] == ["duebell.invalid"]


def test_variables_that_do_not_apply_do_no_harm(receiver):
    receiver.answer = NO_SCHEDULES
    unused = {"NO_PROXY": "fd00::/8, [::1]:80, *.local, <local>", "ALL_PROXY": "socks4://127.0.0.1"}
    assert list_schedules("http://duebell.invalid", http_proxy=receiver.url(""), **unused).code == 0
    assert len(receiver.calls) == 1


@pytest.mark.parametrize(
    "value", ["socks4://me:s3cret@proxy.invalid", "http://", "me:s3cret@a:port", "a..b:99999"]
)
def test_an_unusable_proxy_is_named_and_not_quoted(value):
    ran = list_schedules("http://duebell.invalid", ALL_PROXY=value)
    assert (ran.code, ran.err.count("\n")) == (1, 1)
    assert ran.err.startswith("ALL_PROXY must be")
    assert "s3cret" not in ran.err


def test_a_proxy_that_does_not_speak_socks_is_named(monkeypatch):
    def hang_up():
        with listener.accept()[0] as client:
            client.recv(512)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=hang_up, daemon=True).start()
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        monkeypatch.setenv("ALL_PROXY", f"socks5://me:s3cret@{address}")
        with (
            Client("http://duebell.invalid", "key", retries=0) as client,
            pytest.raises(DuebellError) as error,
        ):
            client.schedules.read("job")
    assert error.value.code == "unreachable"
    assert f"through the proxy socks5://{address} " in error.value.detail


@pytest.mark.parametrize(
    ("server", "exempt", "not_exempt"),
    [
        ("http://[fd00::5]:8470", "fd00::/8 fd00::5 [fd00::5] [fd00::5]:8470", "fe80::/10 10.0.0.0/8"),
        ("https://10.1.2.3", "10.0.0.0/8 10.1.2.3 10.1.2.3:443 *", "10.2.0.0/16 ::/0"),
        (
            "https://a.b.test",
            "B.test .b.test *.b.test a.b.test:443 https://a.b.test",
            "ab.test b.test:80 . ::/0",
        ),
    ],
)
def test_no_proxy_takes_names_addresses_and_networks(server, exempt, not_exempt, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "proxy.invalid:3128")
    for entry in (*exempt.split(), *not_exempt.split()):
        monkeypatch.setenv("NO_PROXY", f"other.test, {entry},")
        assert (proxy_for(httpx.URL(server)) is None) == (entry in exempt.split()), entry


def test_ssl_cert_file_may_hold_an_intermediate_alone(tmp_path):
    intermediate, context = trustme.CA().create_child_ca(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    intermediate.issue_cert("127.0.0.1").configure_cert(context)
    intermediate.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Receiver() as receiver:
        receiver.answer = NO_SCHEDULES
        receiver.get_request = lambda: (
            context.wrap_socket(receiver.socket.accept()[0], server_side=True),
            (),
        )
        url = receiver.url("").replace("http", "https")
        assert list_schedules(url, SSL_CERT_FILE=str(tmp_path / "ca.pem")).code == 0
        assert "SSL_CERT_FILE must" in list_schedules(url, SSL_CERT_FILE=str(tmp_path / "missing")).err
