"""Turns what happened on the network into an attempt's outcome, error code and explanation."""

import os
import re
import socket
import ssl
import zlib
from datetime import UTC
from email.utils import parsedate_to_datetime

from duebell.delivery.exchange import Exchange
from duebell.delivery.guard import DestinationRefusedError
from duebell.rules.endpoints.masking import Secrets
from duebell.rules.occurrences.attempts import Outcome, Reply

_MOST_UNPACKED_BYTES = 32 * 1024
_MAX_RETRY_AFTER_SECONDS = 365 * 86_400
_SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")

_FAULT_DETAILS = {
    "response_timeout": "No status came in time; answer sooner, or raise maxDurationSeconds.",
    "connection_reset": "The connection closed before the answer came; look for a crash or a proxy timeout.",
    "response_invalid": "The answer was not valid HTTP; check the URL's scheme and port.",
    "headers_too_large": "The response's headers were over 32 KiB; send fewer or shorter ones.",
    "body_timeout": "The status came but the response did not end in time; end it sooner.",
    "body_too_large": "The response was over 32 KiB, so the rest was not read; send a shorter body.",
    "body_broken": "The body was malformed or cut short; look for a crash or a wrong Content-Length.",
    "body_compressed": "The body was compressed, so it was not kept; honour Accept-Encoding: identity.",
    "body_binary": "The body was binary, so its record is not exact; answer with text or with nothing.",
}
# What a receiver says in the TLS handshake when it wants another client certificate.
_CERTIFICATE_ALERT = re.compile(r"ALERT_(\w*CERTIFICATE\w*|UNKNOWN_CA)")


class UnsentError(Exception):
    """Why a request was not sent, in words that hold no secret."""

    def __init__(self, code: str, detail: str, body: str = "", retry_after_ms: int | None = None) -> None:
        super().__init__(detail)
        self.code, self.body, self.retry_after_ms = code, body, retry_after_ms


def sent_reply(exchange: Exchange, secrets: Secrets, now: float, duration_ms: int) -> Reply:
    """The reply for a request that went out. A status decides the outcome, whatever followed it."""
    status = exchange.status
    if status is None and exchange.closed_by and _certificate_alert(exchange.closed_by):
        # In TLS 1.3 the request is written before the receiver has judged the certificate.
        return unsent_reply(exchange.closed_by, duration_ms)
    body, fault = _kept_body(exchange, secrets) if exchange.body else ("", exchange.fault)
    if status is None or 200 <= status < 300:
        outcome: Outcome = "ambiguous" if status is None else "succeeded"
        return Reply(
            outcome, status, fault, _FAULT_DETAILS[fault] if fault else None, body, None, duration_ms
        )
    advice = "redirects are not followed, so use the final URL" if 300 <= status < 400 else "see its logs"
    detail = f"The receiver answered {status}, not a 2xx; {advice}."
    wait_ms = retry_after_ms(exchange.headers.get(b"retry-after", b"").decode(errors="replace"), now)
    return Reply("failed", status, "http_status", detail, body, wait_ms, duration_ms)


def unsent_reply(error: Exception, duration_ms: int) -> Reply:
    """The reply for a request that never got out."""
    if isinstance(error, UnsentError):
        return Reply("failed", None, error.code, str(error), error.body, error.retry_after_ms, duration_ms)
    code, detail = _explain(error)
    return Reply("failed", error=code, detail=detail, duration_ms=duration_ms)


def retry_after_ms(header: str, now: float) -> int | None:
    """The wait that a Retry-After value asks for, from none to a year; None if it is unreadable."""
    if number := _SECONDS.fullmatch(header.strip()):
        seconds = float(number[0])
    else:
        try:
            date = parsedate_to_datetime(header)
        except (ValueError, OverflowError):
            return None
        seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now
    return round(min(max(seconds, 0), _MAX_RETRY_AFTER_SECONDS) * 1000)


def _kept_body(exchange: Exchange, secrets: Secrets) -> tuple[str, str | None]:
    """The start of the body, masked, as text that any database takes; and the response's fault, if any."""
    body, is_cut = exchange.body, not exchange.is_whole
    if exchange.headers.get(b"content-encoding", b"").lower() not in (b"", b"identity"):
        if (exchange.status or 0) < 300:
            return "", "body_compressed"
        # A failure's body is what explains it, and so is worth unpacking.
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)  # gzip or deflate, by its header
        try:
            body = unpacker.decompress(body, _MOST_UNPACKED_BYTES)
        except zlib.error:
            return "[compressed, and not readable as gzip]", None
        is_cut = not unpacker.eof
    text = secrets.kept_answer(body, is_cut).decode(errors="replace")
    if "\0" in text:
        return text.replace("\0", "\N{REPLACEMENT CHARACTER}"), exchange.fault or "body_binary"
    return text, exchange.fault


def _certificate_alert(error: Exception) -> str | None:
    alert = _CERTIFICATE_ALERT.search(str(error)) if isinstance(error, ssl.SSLError) else None
    return alert[1].lower().replace("_", " ") if alert else None


def _explain(error: Exception) -> tuple[str, str]:
    """Libraries' messages can quote a URL or a header's value, so none is passed on."""
    match error:
        case TimeoutError():
            return "connect_timeout", "No connection was made in time; check the host's DNS and firewall."
        case socket.gaierror():
            return "dns_failed", "The host name could not be resolved; check its spelling and DNS records."
        case ssl.SSLCertVerificationError():
            return "certificate_untrusted", (
                f"The certificate was not accepted ({error.verify_message.rstrip('.')}); "
                "replace it, or name a private authority with --ca-file."
            )
        case ssl.SSLError() if alert := _certificate_alert(error):
            return "client_certificate_refused", (
                f"The TLS handshake was refused ({alert}); give the endpoint a clientCertificate "
                "that the receiver trusts."
            )
        case ssl.SSLError():
            return "tls_failed", "The TLS handshake failed; check that this port serves HTTPS with TLS 1.2+."
        case DestinationRefusedError():
            return "destination_refused", str(error)
        case ConnectionRefusedError():
            return "connection_refused", "The connection was refused; check that the receiver is running."
        case ValueError():
            return "request_invalid", "The request could not be built; check the endpoint's URL and headers."
        case _:
            number = error.errno if isinstance(error, OSError) else None
            cause = os.strerror(number) if number else type(error).__name__
            return "connect_failed", f"No connection was made ({cause}); check the receiver and its network."
