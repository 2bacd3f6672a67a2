"""Calls to mailto: URLs, against a real mail server."""

import json
import time

import pytest

from duebell.definition.mail_addresses import check_mail_addresses
from duebell.delivery.mail_server import read_mail_server
from duebell.delivery.sender import Sender
from tests.delivery.receivers import LOOPBACK, call, receiver, verdict
from tests.support.postgres import free_port
from tests.support.smtp_server import SmtpServer

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore:Session.login_data")]

FROM = "Duebell <duebell@example.com>"
TEXT = "Zoë's job failed.\n.\n" + "long " * 300 + "\n"


@pytest.fixture(autouse=True)
def loopback_resolves(dns):
    dns["127.0.0.1"] = lambda: ["127.0.0.1"]


@pytest.fixture
def server(authority):
    with SmtpServer(authority) as server:
        yield server


async def mail(url, ca_file, to="ops@example.com", subject="Failed", may_write=lambda: True, **changes):
    body = json.dumps({"subject": subject, "text": TEXT}).encode()
    async with Sender(LOOPBACK, ca_file, smtp_url=url, mail_from=FROM) as sender:
        return await sender.send(call(f"mailto:{to}", body=body, **changes), time.time(), may_write)


@pytest.mark.parametrize("security", ["starttls", "tls", "none"])
async def test_a_mail_arrives_after_a_login(authority, ca_file, security):
    with SmtpServer(authority, security) as server:
        reply = await mail(server.url, ca_file, "a@example.com,b@example.org")
    assert verdict(reply) == ("succeeded", None, None)
    [got] = server.mails
    assert (got.sender, got.recipients) == ("duebell@example.com", ["a@example.com", "b@example.org"])
    assert got.was_encrypted == (security != "none")
    assert (got.message["From"], got.message["Message-ID"]) == (FROM, "<occ_1@example.com>")
    assert got.message.get_content().splitlines() == TEXT.splitlines()


@pytest.mark.parametrize("subject", ["a\r\nBcc: b@example.com", "=?utf-8?q?a=0ABcc:_b?=", "Zoë ☃ " * 40])
async def test_a_subject_stays_text(server, ca_file, subject):
    await mail(server.url, ca_file, subject=subject)
    message = server.mails[0].message
    assert message["Subject"] == " ".join(subject.split())
    assert "Bcc" not in message


async def test_refusals_give_the_servers_reason(server, ca_file):
    reply = await mail(server.url.replace("4417", "0000"), ca_file)
    assert verdict(reply) == ("failed", None, "mail_login_refused")
    assert reply.detail.endswith("535 5.7.8 [masked] is wrong")

    reply = await mail(server.url, ca_file, "nobody@example.com")
    assert verdict(reply) == ("failed", None, "mail_refused")
    assert reply.detail.endswith("550 5.1.1 No such user")

    reply = await mail(server.url, ca_file, "nobody@example.com,ops@example.com")
    assert verdict(reply) == ("succeeded", None, "mail_partly_refused")
    assert "nobody@example.com: 550" in reply.detail

    server.answer = "451 Try later"
    assert (await mail(server.url, ca_file)).detail.endswith("451 Try later")
    server.answer = None
    assert verdict(await mail(server.url, ca_file)) == ("ambiguous", None, "mail_unconfirmed")
    assert [each.recipients for each in server.mails] == [["ops@example.com"]]


@pytest.mark.parametrize("security", ["starttls", "tls"])
async def test_an_untrusted_server_gets_nothing(authority, security):
    with SmtpServer(authority, security) as server:
        reply = await mail(server.url, None)
    assert (reply.error, server.mails) == ("mail_failed", [])
    assert "--ca-file" in reply.detail


async def test_another_host_must_offer_starttls_unless_the_url_opts_out(authority):
    with SmtpServer(authority, "none") as server:
        url = server.url.replace(
            "127.0.0.1", "127.1"
        )  # the same server, by a spelling not taken for loopback
        assert "does not offer STARTTLS" in (await mail(url, None)).detail
        assert server.mails == []
        assert (await mail(f"{url}?starttls=off", None)).outcome == "succeeded"


async def test_no_mail_is_sent_once_the_lease_is_lost(server, ca_file):
    assert await mail(server.url, ca_file, may_write=lambda: False) is None
    assert server.mails == []


async def test_a_missing_or_silent_server_is_a_plain_failure():
    assert (await mail(None, None)).error == "mail_not_configured"
    assert "connection_refused" in (await mail(f"smtp://127.0.0.1:{free_port()}", None)).detail
    async with receiver() as silent:
        reply = await mail(f"smtp://127.0.0.1:{silent.port}", None, timeout_seconds=0.1)
    assert verdict(reply) == ("failed", None, "mail_failed")
    assert "connect_timeout" in reply.detail


@pytest.mark.parametrize(
    ("url", "mail_from", "said"),
    [
        ("u:hunter2@mail.test", FROM, "smtp://"),
        ("smtp://u:hunter2/x@mail.test", FROM, "percent-encode"),
        ("smtp://u:hunter2@mail.test?tls=no", FROM, "only option"),
        ("smtp://u:hunter2@mail.test", None, "--mail-from"),
    ],
)
def test_a_bad_flag_is_refused_without_its_password(url, mail_from, said):
    with pytest.raises(ValueError, match=said) as refusal:
        read_mail_server(url, mail_from)
    assert "hunter2" not in str(refusal.value)


def test_addresses_are_read_as_people_list_them():
    given = [' Ops@Example.COM; "Doe, Jo" <jo+x@example.com>,', "ops@example.com\r\nAl <al@b.test>"]
    assert check_mail_addresses(given) == ["Ops@example.com", "jo+x@example.com", "al@b.test"]
    for bad in ([], ["ops"], ["a@b.test c@d.test"], ["a@b.test?bcc=c"], [f"{n}@b.test" for n in range(21)]):
        with pytest.raises(ValueError, match="address"):
            check_mail_addresses(bad)
