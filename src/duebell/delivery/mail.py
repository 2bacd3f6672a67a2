"""Sends one mail through the operator's server, and says what came of it."""

import asyncio
import ssl
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from email import charset
from email.header import Header
from email.message import Message
from email.utils import formataddr, formatdate
from pathlib import Path
from time import monotonic

import aiosmtplib
import msgspec
from msgspec.structs import replace

from duebell.definition.mail_addresses import check_mail_addresses
from duebell.delivery.dialling import new_tls_context
from duebell.delivery.mail_server import MailServer
from duebell.delivery.replies import unsent_reply
from duebell.delivery.shortage import raise_if_shortage
from duebell.rules.endpoints.masking import MASK
from duebell.rules.occurrences.attempts import Outcome, Reply

_GOODBYE_SECONDS = 1
_LONGEST_REASON = 300
_UTF_8 = charset.Charset("utf-8")
_UTF_8.body_encoding = charset.QP

_NOT_CONFIGURED = Reply(
    "failed",
    error="mail_not_configured",
    detail="This node has no mail server; start every node with --smtp-url and --mail-from.",
)
_INVALID = Reply(
    "failed", error="request_invalid", detail="The mail could not be built; check its addresses."
)


class _Mail(msgspec.Struct):
    subject: str
    text: str


class Mailer:
    """The server is the operator's choice, so it is reached without the address guard or the proxy."""

    def __init__(self, server: MailServer | None, ca_file: Path | None) -> None:
        self._server = server
        self._tls = new_tls_context(ca_file, None) if server else None

    async def send(
        self,
        url: str,
        body: bytes,
        id: str,
        now: float,
        timeout_seconds: float,
        may_write: Callable[[], bool],
    ) -> Reply | None:
        if (server := self._server) is None:
            return _NOT_CONFIGURED
        try:
            recipients = check_mail_addresses([url.removeprefix("mailto:")])
            message = _message(server, recipients, msgspec.json.decode(body, type=_Mail), id, now)
        except ValueError:
            return _INVALID
        started, is_written = monotonic(), False
        smtp = aiosmtplib.SMTP(
            hostname=server.host,
            port=server.port,
            use_tls=server.is_tls,
            start_tls=server.start_tls,
            tls_context=self._tls,
            username=server.user,
            password=server.password if server.user else None,
            local_hostname=_domain(server),  # a container's own name is one that strict servers refuse
            timeout=None,
        )
        try:
            async with asyncio.timeout(timeout_seconds):
                await smtp.connect()
                if not may_write():
                    return None
                is_written = True
                refused, _ = await smtp.sendmail(server.sender, recipients, message)
        except Exception as error:
            reply = _failure(server, error, is_written)
        else:
            reply = _success(server, refused)
            with suppress(aiosmtplib.SMTPException, OSError):
                await smtp.quit(timeout=_GOODBYE_SECONDS)
        finally:
            smtp.close()
        return replace(reply, duration_ms=round((monotonic() - started) * 1000))


def _domain(server: MailServer) -> str:
    return server.sender.rpartition("@")[2]


def _message(server: MailServer, recipients: list[str], mail: _Mail, id: str, now: float) -> bytes:
    subject = " ".join(mail.subject.split())
    # Readers decode whatever looks like =?...?=, so such a subject is encoded to arrive as it was written.
    is_plain = subject.isascii() and subject.isprintable() and "=?" not in subject
    message = Message()
    message["From"] = formataddr((server.sender_name, server.sender))
    message["To"] = ", ".join(recipients)
    message["Subject"] = subject if is_plain else Header(subject, _UTF_8, header_name="Subject").encode()
    message["Date"] = formatdate(now, usegmt=True)
    message["Message-ID"] = (
        f"<{id}@{_domain(server)}>"  # the same in each attempt, so a repeat can be dropped
    )
    message["Auto-Submitted"] = "auto-generated"
    message.set_payload(mail.text, _UTF_8)
    return message.as_bytes()


def _success(server: MailServer, refused: dict[str, aiosmtplib.SMTPResponse]) -> Reply:
    if not refused:
        return Reply("succeeded")
    # A retry would send it again to those who have it.
    first = next(iter(refused.values()))
    detail = f"The mail went to the others, but not to {', '.join(refused)}: {_reason(server, *first)}"
    return Reply("succeeded", error="mail_partly_refused", detail=detail)


def _failure(server: MailServer, error: Exception, is_written: bool) -> Reply:
    if isinstance(error, aiosmtplib.SMTPRecipientsRefused):
        error = error.recipients[0]
    outcome: Outcome = "failed"
    match error:
        case aiosmtplib.SMTPAuthenticationError():
            reason = _reason(server, error.code, error.message)
            code, detail = "mail_login_refused", f"The login in --smtp-url was refused: {reason}"
        case aiosmtplib.SMTPResponseException() if error.code >= 400:
            reason = _reason(server, error.code, error.message)
            code, detail = "mail_refused", f"The mail server refused: {reason}"
        case _ if is_written:
            outcome, code = "ambiguous", "mail_unconfirmed"
            detail = "The mail server hung up or fell silent, so the mail may have been sent."
        case _:
            code, detail = "mail_failed", _why_not_connected(error)
    return Reply(outcome, error=code, detail=detail)


def _why_not_connected(error: Exception) -> str:
    if type(error) is aiosmtplib.SMTPException:  # all that the library has for a missing extension
        if "STARTTLS extension" in error.message:
            return (
                "The mail server does not offer STARTTLS; use smtps://, "
                "or add ?starttls=off to --smtp-url to send in the clear."
            )
        return "The mail server offers no login that can be used; check --smtp-url's scheme, port and login."
    cause = error.__cause__ if isinstance(error.__cause__, OSError) else error
    raise_if_shortage(cause)
    reply = unsent_reply(cause, 0)
    if isinstance(cause, ssl.SSLCertVerificationError):
        return f"The mail server was not trusted. {reply.detail}"
    return f"The mail server was not reached ({reply.error}); check --smtp-url's scheme, host and port."


def _reason(server: MailServer, code: int, message: str) -> str:
    """The server's own words, which may quote the login that it was sent."""
    if password := server.password.encode():
        plain_login = b"\0%b\0%b" % ((server.user or "").encode(), password)
        for secret in (b64encode(plain_login), b64encode(password), password):
            message = message.replace(secret.decode(), MASK.decode())
    text = "".join(each if each.isprintable() else " " for each in message[:_LONGEST_REASON])
    return f"{code} {text}"
