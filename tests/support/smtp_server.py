"""A mail server on loopback, by aiosmtpd, that wants TLS and a login."""

import email
import email.policy
import ssl
from dataclasses import dataclass
from email.message import EmailMessage
from typing import Self
from urllib.parse import quote

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.postgres import free_port
from tests.support.waiting import eventually

USER, PASSWORD = "alerts@example.com", "mail/pass#4417"


@dataclass(frozen=True)
class Mail:
    sender: str
    recipients: list[str]
    message: EmailMessage
    was_encrypted: bool


class SmtpServer:
    """`security` is "starttls", "tls" or "none". It refuses recipients whose address begins with "nobody".

    Set `answer` to what it says to a message, or to None to have it hang up.
    """

    def __init__(self, authority: trustme.CA, security: str = "starttls") -> None:
        self.mails: list[Mail] = []
        self.answer: str | None = "250 OK"
        self.port = free_port()
        scheme = "smtps" if security == "tls" else "smtp"
        self.url = f"{scheme}://{quote(USER, safe='')}:{quote(PASSWORD, safe='')}@127.0.0.1:{self.port}"
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        options = {
            "starttls": {"tls_context": tls, "require_starttls": True},
            "tls": {"ssl_context": tls, "auth_require_tls": False},  # aiosmtpd counts only STARTTLS as TLS
            "none": {"auth_require_tls": False},
        }[security]
        self._controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="mail.test", authenticator=_log_in, **options
        )

    def __enter__(self) -> Self:
        self._controller.start()
        return self

    def __exit__(self, *_) -> None:
        self._controller.stop()

    def wait_for(self, count: int) -> list[Mail]:
        eventually(lambda: len(self.mails) >= count)
        return self.mails

    async def handle_RCPT(self, server, session, envelope, address, options) -> str:
        if not session.authenticated:
            return "530 5.7.0 Authentication required"
        if address.startswith("nobody"):
            return "550 5.1.1 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope) -> str:
        if self.answer is None:
            server.transport.abort()
        elif self.answer.startswith("250"):
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            was_encrypted = server.transport.get_extra_info("ssl_object") is not None
            self.mails.append(Mail(envelope.mail_from, envelope.rcpt_tos, message, was_encrypted))
        return self.answer or "421 Gone"


def _log_in(server, session, envelope, mechanism, given) -> AuthResult:
    if (given.login.decode(), given.password.decode()) == (USER, PASSWORD):
        return AuthResult(success=True)
    return AuthResult(success=False, handled=False, message=f"535 5.7.8 {given.password.decode()} is wrong")
