"""Which proxy the environment names for a server.

httpx would read these variables itself, but fails on any that it cannot use, even one that does not apply.
"""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.request import getproxies

import httpx

from duebell.client.errors import invalid


def proxy_for(server: httpx.URL) -> httpx.Proxy | None:
    settings = getproxies()
    name = server.scheme if settings.get(server.scheme) else "all"
    address = settings.get(name, "").strip()
    exempt = settings.get("no", "").lower().replace(",", " ").split()
    if not address or any(_covers(entry, server) for entry in exempt):
        return None
    with suppress(ValueError, httpx.InvalidURL):
        proxy = httpx.Proxy(address if "://" in address else f"http://{address}")
        if proxy.url.host.encode("idna") and (proxy.url.port or 80) < 65_536:
            return proxy
    # The value is not quoted, since it may hold a password.
    raise invalid(
        f"{name.upper()}_PROXY must be an http://, https:// or socks5:// URL. "
        f"Correct it, or add {server.host} to NO_PROXY."
    )


def _covers(entry: str, server: httpx.URL) -> bool:
    """An entry of NO_PROXY is `*`, a network, or a host with its subdomains and perhaps a port."""
    entry = entry.removeprefix(f"{server.scheme}://")
    with suppress(ValueError):
        return ip_address(server.host) in ip_network(entry, strict=False)
    host = f"[{server.host}]" if ":" in server.host else server.host
    port = server.port or (443 if server.scheme == "https" else 80)
    suffix = "." + entry.lstrip("*.")
    return entry == "*" or f".{host}".endswith(suffix) or f".{host}:{port}".endswith(suffix)
