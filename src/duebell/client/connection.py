"""Where requests go, what they carry, and when one is tried again. No I/O."""

import os
import random
import ssl
import uuid
from http import HTTPStatus
from ipaddress import ip_address
from typing import Any

import httpx

from duebell.client import wire
from duebell.client.errors import DuebellError, invalid
from duebell.client.models import Problem
from duebell.client.proxies import proxy_for
from duebell.client.steps import Request

DEFAULT_URL = "http://127.0.0.1:8470"
_PASSING_STATUSES = {429, 502, 503, 504}
_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 30


def server_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip().rstrip("/").removesuffix("/v1"))
        usable = url.scheme in ("http", "https") and url.host.encode("idna") and (url.port or 80) < 65_536
    except (httpx.InvalidURL, UnicodeError):
        usable = False
    if not usable or url.userinfo or url.query or url.fragment:
        raise invalid(f"The server's URL must be like {DEFAULT_URL}, with no credentials or query.")
    return url


def is_loopback(url: httpx.URL) -> bool:
    try:
        return ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"


class Connection:
    def __init__(
        self, url: str | None, key: str | None, timeout: float, retries: int, project: str | None = None
    ) -> None:
        self.url = server_url(url or os.environ.get("DUEBELL_URL") or DEFAULT_URL)
        self._key = key
        self._project = project
        self._timeout = timeout
        self._retries = retries
        # A proxy from the environment must not see a key that was meant for this machine.
        self._proxy = None if self.url.scheme == "http" and is_loopback(self.url) else proxy_for(self.url)

    def http_settings(self) -> dict[str, Any]:
        return {
            "base_url": self.url,
            "headers": _headers(
                {"Authorization": self._key and f"Bearer {self._key}", "Duebell-Project": self._project}
            ),
            "trust_env": False,
            "proxy": self._proxy,
            # Loading certificates takes a while, and plain HTTP without redirects never uses them.
            "verify": self.url.scheme == "https" and _tls_context(),
        }

    def arguments(self, request: Request) -> dict[str, Any]:
        """For httpx. Every try sends these same ones, so a write takes effect once."""
        headers = {"If-Match": request.if_match}
        if request.method != "GET":
            headers["Idempotency-Key"] = request.idempotency_key or str(uuid.uuid4())
            headers["Content-Type"] = "application/json"
        try:
            query = str(httpx.QueryParams(request.query))
            url = httpx.URL(request.path, query=query.encode() or None)
        except (httpx.InvalidURL, UnicodeError):
            raise invalid("A filter or id is too long, or is not valid text. Correct it.") from None
        return {
            "method": request.method,
            "url": url,
            "content": request.content,
            "headers": _headers(headers),
            "timeout": httpx.Timeout(
                self._timeout, read=None if request.slow else self._timeout + request.extra_seconds
            ),
        }

    def pause_after(self, failure: httpx.Response | Exception, tries: int) -> float:
        """The seconds to wait before the next try. Raises DuebellError if there is to be none."""
        answered = failure if isinstance(failure, httpx.Response) else None
        if tries > self._retries or (answered and answered.status_code not in _PASSING_STATUSES):
            raise self._error(failure)
        asked = answered.headers.get("retry-after", "") if answered else ""
        backoff = _FIRST_PAUSE_SECONDS * 2.0 ** min(tries - 1, 10) * random.uniform(0.8, 1.2)
        return min(max(backoff, float(asked) if asked.isdecimal() else 0), _LONGEST_PAUSE_SECONDS)

    def _error(self, failure: httpx.Response | Exception) -> DuebellError:
        if isinstance(failure, Exception):
            cause = str(failure).rstrip(".") or type(failure).__name__
            route = f"{self.url} through the proxy {self._proxy.url}" if self._proxy else self.url
            detail = f"Cannot reach Duebell at {route} ({cause}). Check the URL, and that it is running."
            return DuebellError("unreachable", detail)
        status = failure.status_code
        try:
            problem = wire.decode(failure.content, Problem)
        except DuebellError:
            if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
                detail = f"A proxy at {self.url} refused the request as too large. Raise its limit to 16 MiB."
                return DuebellError("too_large", detail, status)
            code = "unavailable" if status in _PASSING_STATUSES else "bad_response"
            detail = f"{self.url} answered {status}, and not as Duebell does. Check the URL and any proxy."
            return DuebellError(code, detail, status)
        return DuebellError(problem.code, problem.detail, status, problem.errors)


def _tls_context() -> ssl.SSLContext:
    try:
        context = httpx.create_ssl_context()
    except OSError:
        raise invalid("SSL_CERT_FILE must name a readable file of certificates in PEM form.") from None
    # As curl does, on every Python: trust a listed intermediate, and an authority that lacks an extension.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _headers(values: dict[str, str | None]) -> dict[str, str]:
    """Checked here because httpx's own complaint would quote the value, which may be the key."""
    given = {name: value.strip() for name, value in values.items() if value is not None}
    for name, value in given.items():
        if not (value.isascii() and value.isprintable()):
            raise invalid(f"The value for the {name} header must be printable ASCII, on one line.")
    return given
