"""What is taken from a response: the start of its body, and Retry-After."""

import re
from datetime import UTC
from email.utils import parsedate_to_datetime

import aiohttp

_KEPT_BYTES = 1024
# A body up to this size is read to its end, which keeps the connection usable.
READ_LIMIT_BYTES = 16 * 1024
_MAX_RETRY_AFTER_SECONDS = 365 * 86_400
_SECONDS = re.compile(r"[0-9]+(\.[0-9]+)?")

BODY_FAULTS = {
    "body_timeout": "The status came but the body did not end in time; end the response sooner.",
    "body_too_large": "The body was over 16 KiB, so the connection was dropped; send a shorter one.",
    "body_broken": "The status came but the body broke off; look for a crash or a wrong Content-Length.",
    "body_compressed": "The body was compressed, so it was not kept; honour Accept-Encoding: identity.",
    "body_binary": "The body was binary, so its record is not exact; answer with text or with nothing.",
}


async def read_body(response: aiohttp.ClientResponse) -> tuple[str, str | None]:
    """The start of the body as text that any database takes, and a key of `BODY_FAULTS` or None."""
    stream = response.content
    body = b""
    fault = None
    try:
        while not stream.at_eof():
            body += await stream.read(READ_LIMIT_BYTES + 1 - len(body))
            if len(body) > READ_LIMIT_BYTES:
                fault = "body_too_large"
                break
    except TimeoutError:
        fault = "body_timeout"
    except Exception:
        fault = "body_broken"
    if not body:
        return "", fault
    if response.headers.get("Content-Encoding", "").lower() not in ("", "identity"):
        return "", "body_compressed"
    text = body[:_KEPT_BYTES].decode(errors="replace")
    if "\0" in text:
        return text.replace("\0", "\N{REPLACEMENT CHARACTER}"), fault or "body_binary"
    return text, fault


def retry_after_ms(header: str, now: float) -> int | None:
    """The wait that a Retry-After value asks for, from none to a year; None if it is unreadable."""
    if _SECONDS.fullmatch(header.strip()):
        seconds = float(header)
    else:
        try:
            date = parsedate_to_datetime(header)
        except (ValueError, OverflowError):
            return None
        seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now
    return round(min(max(seconds, 0), _MAX_RETRY_AFTER_SECONDS) * 1000)
