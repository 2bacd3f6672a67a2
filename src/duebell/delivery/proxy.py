"""The operator's HTTP proxy: its flags, which calls go round it, and asking it for a tunnel.

Plain HTTP is tunnelled too. Given the checked address in an absolute URL, a proxy would put that address in
`Host`, and another site on it could answer 200 to a call that its receiver never got.
"""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from urllib.parse import unquote_to_bytes, urlsplit

from duebell.delivery.connection import Connection
from duebell.delivery.exchange import Exchange
from duebell.delivery.replies import UnsentError, unsent_reply

TUNNEL_SECONDS = 60

_DOMAIN = re.compile(r"(?:\*?\.)?((?:[a-z0-9_-]+\.)*[a-z0-9_-]*[a-z][a-z0-9_-]*)\.?")
_BAD_URL = "Write --proxy as http://[USER:PASSWORD@]HOST:PORT, and percent-encode / ? and # in the login."


@dataclass(frozen=True)
class Proxy:
    host: str
    port: int
    login_header: str = field(repr=False)
    direct_domains: tuple[str, ...]  # each with a dot in front
    direct_networks: tuple[IPv4Network | IPv6Network, ...]

    def is_bypassed(self, host: str, address: str) -> bool:
        if f".{host.rstrip('.')}".endswith(self.direct_domains):
            return True
        return any(ip_address(address) in network for network in self.direct_networks)

    async def open_tunnel(self, connection: Connection, address: str) -> None:
        """It names an address and never a host, so the proxy cannot reach one that the guard did not see."""
        port = connection.origin.port
        target = f"[{address}]:{port}" if ":" in address else f"{address}:{port}"
        request = f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{self.login_header}\r\n"
        answer = _TunnelExchange()
        if not connection.is_spoiled:
            connection.exchange = answer
            try:
                await answer.run(connection.transport, request.encode(), TUNNEL_SECONDS)
            finally:
                connection.exchange = None
        if answer.fault or answer.status is None:
            raise UnsentError("proxy_failed", "The proxy gave no HTTP answer; check --proxy, and its logs.")
        if answer.status >= 300:
            raise _refusal(answer.status, target)


class _TunnelExchange(Exchange):
    """The answer to CONNECT ends with its headers."""

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        if self.status is not None:
            self._end(None)


def read_proxy(url: str | None, no_proxy: Sequence[str] = ()) -> Proxy | None:
    """Raises ValueError for a bad flag, and never quotes the URL."""
    domains: list[str] = []
    networks: list[IPv4Network | IPv6Network] = []
    for entry in " ".join(no_proxy).replace(",", " ").lower().split():
        if entry == "*":
            networks += [ip_network("0.0.0.0/0"), ip_network("::/0")]
        elif domain := _DOMAIN.fullmatch(entry):
            domains.append(f".{domain[1]}")
        else:
            networks.append(_network(entry))
    if not url or not (url := url.strip()):
        return None
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        port = parts.port or 80
    except ValueError:
        raise ValueError(_BAD_URL) from None
    if parts.scheme != "http":
        raise ValueError("Start --proxy with http://. Calls to https URLs stay encrypted inside its tunnel.")
    if not parts.hostname or parts.path.strip("/") or parts.query or parts.fragment:
        raise ValueError(_BAD_URL)
    login_header = ""
    if parts.username:
        login = b64encode(unquote_to_bytes(f"{parts.username}:{parts.password or ''}")).decode()
        login_header = f"Proxy-Authorization: Basic {login}\r\n"
    return Proxy(parts.hostname, port, login_header, tuple(domains), tuple(networks))


def unreachable_proxy(error: OSError) -> UnsentError:
    cause = unsent_reply(error, 0).error
    return UnsentError("proxy_failed", f"The proxy was not reached ({cause}); check --proxy and the proxy.")


def _network(entry: str) -> IPv4Network | IPv6Network:
    try:
        return ip_network(entry.strip("[]"), strict=False)
    except ValueError:
        raise ValueError(
            "Each --no-proxy is a domain, an IP address, a network such as 10.0.0.0/8, or *, "
            f"with no scheme or port. {entry.rpartition('@')[2]!r} is none of these."
        ) from None


def _refusal(status: int, target: str) -> UnsentError:
    if status in (401, 407):
        return UnsentError("proxy_refused", f"The proxy answered {status}; check the login in --proxy.")
    if status < 500:
        return UnsentError(
            "proxy_refused",
            f"The proxy answered {status} to CONNECT {target}; have it allow that address and port, "
            "or name the host in --no-proxy.",
        )
    return UnsentError(
        "proxy_failed",
        f"The proxy answered {status} to CONNECT {target}; check that the receiver is running.",
    )
