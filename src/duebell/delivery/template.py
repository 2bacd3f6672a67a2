"""The bytes of a signed HTTP/1.1 request."""

import re
import string
from importlib.metadata import version
from urllib.parse import quote

from yarl import URL

from duebell.delivery.connection import Origin

_ORIGIN_AND_TARGET = re.compile(r"(https?://[^/?#]+)/?([^#]*)", re.IGNORECASE)
_LINE_BREAK = re.compile(r"[\r\n\0]")
_USER_AGENT = f"Duebell/{version('duebell')}"


class RequestTemplate:
    """What all calls to one endpoint with one method share. A bad URL or header raises ValueError."""

    def __init__(
        self,
        method: str,
        url: str,
        headers: tuple[tuple[str, str], ...],
        content_type: str,
        allowed_destinations: str | None,
        client_certificate: str | None,
    ) -> None:
        parts = _ORIGIN_AND_TARGET.match(url)
        if parts is None:
            raise ValueError("not an http or https URL")
        origin = URL(parts[1])
        if not origin.raw_host or origin.port is None:
            raise ValueError("no host")
        self.origin = Origin(
            origin.raw_host, origin.port, origin.scheme == "https", allowed_destinations, client_certificate
        )
        self._states_length = method not in ("GET", "DELETE")
        defaults = {
            "Host": origin.host_port_subcomponent,
            "User-Agent": _USER_AGENT,
            "Accept": "*/*",
            "Accept-Encoding": "identity",
        }
        given = {name.lower() for name, _ in headers}
        # Path and query stay as given, but for what a request line cannot hold.
        lines = [f"{method} /{quote(parts[2], safe=string.punctuation)} HTTP/1.1"]
        lines += [f"{name}: {value}" for name, value in defaults.items() if name.lower() not in given]
        lines += [f"{name}: {value}" for name, value in headers]
        if any(map(_LINE_BREAK.search, lines)):
            raise ValueError("a header holds a line break")
        self._head = "\r\n".join(lines)
        self._body_type = "" if "content-type" in given else f"Content-Type: {content_type}\r\n"

    def fill(self, own_headers: dict[str, str], body: bytes, keep: bool) -> bytes:
        """`own_headers` are Duebell's for this call. `keep` says whether the connection may serve another."""
        own = "".join([f"{name}: {value}\r\n" for name, value in own_headers.items()])
        # Nothing is not JSON, and some frameworks refuse an empty body that is labelled so.
        body_type = self._body_type if body else ""
        length = f"Content-Length: {len(body)}\r\n" if self._states_length else ""
        closing = "" if keep else "Connection: close\r\n"
        return f"{self._head}\r\n{body_type}{own}{length}{closing}\r\n".encode() + body
