"""Client certificates: what is accepted, and how they are shown."""

import json
import socket
import ssl
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime

import pytest
import trustme
from cryptography.hazmat.primitives import serialization

from duebell.definition import endpoint_credentials as checks
from duebell.delivery.sender import Sender
from duebell.timing.instants import format_instant
from tests.delivery.receivers import LOOPBACK, call, receiver, response, send, tls, verdict

pytestmark = pytest.mark.anyio


def texts(leaf):
    return b"".join(
        pem.bytes() for pem in leaf.cert_chain_pems
    ).decode(), leaf.private_key_pem.bytes().decode()


def stored(authority, name, **options):
    certificate, key = texts(authority.issue_cert("client.test", common_name=name, **options))
    return json.dumps(
        {"certificate": checks.check_certificate(certificate), "privateKey": checks.check_private_key(key)}
    )


def demanding(authority):
    context = tls(authority)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    return context


async def test_each_call_shows_its_own_certificate_and_only_that(authority, ca_file):
    async def say_who(writer):
        subject = (writer.get_extra_info("peercert") or {}).get("subject", ())
        writer.write(response(body=dict(part[0] for part in subject).get("commonName", "none").encode()))

    context = demanding(authority)
    context.verify_mode = ssl.CERT_OPTIONAL
    ann = stored(authority, "ann", key_type=trustme.KeyType.RSA)
    bob = stored(authority.create_child_ca(), "bob")
    async with receiver(say_who, context) as server, Sender(LOOPBACK, ca_file) as sender:
        url = f"https://127.0.0.1:{server.port}"
        seen = [
            (await sender.send(call(url, client_certificate=each), time.time())).body
            for each in (ann, bob, None, ann, bob, None)
        ]
    assert seen == ["ann", "bob", "none"] * 2
    assert server.connections == 3


@pytest.mark.parametrize(
    ("newest", "is_given"),
    [(ssl.TLSVersion.TLSv1_3, False), (ssl.TLSVersion.TLSv1_3, True), (ssl.TLSVersion.TLSv1_2, True)],
)
async def test_a_refused_certificate_is_named_and_is_not_ambiguous(authority, ca_file, newest, is_given):
    def refuse():  # asyncio's server would hang up without sending the alert
        with listener.accept()[0] as raw, suppress(OSError):
            with suppress(ssl.SSLError):
                context.wrap_socket(raw.dup(), server_side=True)
            while raw.recv(4096):
                pass

    context = demanding(authority)
    context.maximum_version = newest
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=refuse, daemon=True).start()
        certificate = stored(trustme.CA(), "stranger") if is_given else None
        url = f"https://127.0.0.1:{listener.getsockname()[1]}"
        reply = await send(url, ca_file=ca_file, client_certificate=certificate)
    assert verdict(reply) == ("failed", None, "client_certificate_refused")


@pytest.mark.parametrize("damaged", ["", '{"certificate":"x","privateKey":"y"}'])
async def test_a_damaged_certificate_makes_no_call(damaged):
    async with receiver() as server:
        reply = await send(f"https://127.0.0.1:{server.port}", client_certificate=damaged)
    assert (reply.error, server.connections) == ("client_certificate_invalid", 0)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n", "\\r\\n", " ", "\n    "])
def test_pem_is_read_however_it_was_saved_and_a_key_is_never_kept_with_the_certificate(authority, line_end):
    certificate, key = texts(authority.create_child_ca().issue_cert("client.test"))
    both = f"\ufeffBag Attributes\n{key}{certificate}".replace("\n", line_end)
    assert (checks.check_certificate(both), checks.check_private_key(both)) == (certificate, key)
    checks.check_key_matches(certificate, key)


def test_each_mistake_is_named_without_quoting_anything(authority):
    leaf = authority.create_child_ca().issue_cert("client.test")
    certificate, key = texts(leaf)
    backwards = b"".join(pem.bytes() for pem in reversed(leaf.cert_chain_pems)).decode()

    def encrypted(form):
        lock = serialization.BestAvailableEncryption(b"pass")
        loaded = serialization.load_pem_private_key(key.encode(), None)
        return loaded.private_bytes(serialization.Encoding.PEM, form, lock).decode()

    for said, check, *given in [
        ("PEM form", checks.check_certificate, "client.pem"),
        ("PEM form", checks.check_certificate, key),
        ("PEM form", checks.check_private_key, certificate),
        ("damaged", checks.check_certificate, certificate[:100] + certificate[164:]),
        ("damaged", checks.check_private_key, key[:50] + key[70:]),
        ("encrypted", checks.check_private_key, encrypted(serialization.PrivateFormat.PKCS8)),
        ("encrypted", checks.check_private_key, encrypted(serialization.PrivateFormat.TraditionalOpenSSL)),
        ("too long", checks.check_certificate, certificate * 100),
        (
            "not this certificate's",
            checks.check_key_matches,
            certificate,
            texts(authority.issue_cert("b"))[1],
        ),
        ("own certificate first", checks.check_key_matches, backwards, key),
        ("as clientId and clientSecret", checks.check_token_url, "https://id:hunter2@login.test/token"),
        ("Start the URL", checks.check_token_url, "login.test/token"),
        ("one line", checks.check_auth_value, "hunter2\nhunter3"),
        ("Fill this in", checks.check_auth_value, " "),
    ]:
        with pytest.raises(ValueError, match=said) as refusal:
            check(*given)
        assert not any(line in str(refusal.value) for line in given[-1].splitlines() if len(line) > 5)


def test_auth_values_lose_the_blanks_around_them():
    assert checks.check_auth_value("\ufeff hunter2\r\n") == "hunter2"
    assert checks.check_scope(" read\n  write ") == "read write"


def test_a_certificate_shows_its_subject_and_expiry(authority):
    leaf = authority.issue_cert("a.test", common_name="ann", not_after=datetime(2040, 5, 6, tzinfo=UTC))
    subject, expires_at = checks.certificate_summary(texts(leaf)[0])
    assert "CN=ann" in subject
    assert format_instant(expires_at) == "2040-05-06T00:00:00.000Z"
