"""Which addresses may be called."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from urllib.parse import urlsplit

# A table of our own, since `ipaddress.is_global` passes multicast and IPv6 forms of private IPv4 addresses.
_NOT_PUBLIC = tuple(
    ip_network(network)
    for network in (
        "0.0.0.0/8",  # "this network", which reaches the local host
        "10.0.0.0/8",  # private
        "100.64.0.0/10",  # carrier-grade NAT
        "127.0.0.0/8",  # loopback
        "168.63.129.16/32",  # Azure's host agent, on an address that looks public
        "169.254.0.0/16",  # link-local, with the clouds' metadata services
        "172.16.0.0/12",  # private
        "192.0.0.0/24",  # protocol assignments
        "192.0.2.0/24",  # documentation
        "192.88.99.0/24",  # 6to4 relays
        "192.168.0.0/16",  # private
        "198.18.0.0/15",  # benchmarking
        "198.51.100.0/24",  # documentation
        "203.0.113.0/24",  # documentation
        "224.0.0.0/4",  # multicast
        "240.0.0.0/4",  # reserved, and broadcast
        "::/3",  # these three are all that lies outside global unicast, 2000::/3
        "4000::/2",
        "8000::/1",
        "2001::/23",  # protocol assignments, with Teredo
        "2001:db8::/32",  # documentation
        "2002::/16",  # 6to4
        "3fff::/20",  # documentation
    )
)
_IPV4_IN_LAST_32_BITS = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))  # mapped, NAT64
_SERVER_REMEDY = "start the server with --allow-destination {}"
_PROJECT_REMEDY = "have the admin add {} to this project's allowedDestinations"


class DestinationRefusedError(OSError):
    """The address is neither public nor allowed by the operator."""


class AddressGuard:
    """Permits public addresses and those in the `allowed` networks."""

    def __init__(self, allowed: Sequence[IPv4Network | IPv6Network], remedy: str = _SERVER_REMEDY) -> None:
        self._allowed = tuple(allowed)
        self._remedy = remedy
        self.permits = lru_cache(4096)(self._permits)
        self.foreseen_refusal = lru_cache(4096)(self._foreseen_refusal)

    def for_project(self, allowed_destinations: str | None) -> "AddressGuard":
        """A project's own networks, separated by spaces, replace this guard's."""
        return self if allowed_destinations is None else _project_guard(allowed_destinations)

    def _permits(self, address: str) -> bool:
        destination = _destination(address)
        if any(destination in network for network in self._allowed):
            return True
        return not any(destination in network for network in _NOT_PUBLIC)

    def permitted(self, addresses: list[str]) -> list[str]:
        """Those that may be dialled; at least one. Every address passes here, from DNS or from the URL."""
        if permitted := [address for address in addresses if self.permits(address)]:
            return permitted
        destination = _destination(addresses[0])
        remedy = self._remedy.format(f"{destination}/{destination.max_prefixlen}")
        raise DestinationRefusedError(f"{destination} is not a public address; to call it, {remedy}.")

    def _foreseen_refusal(self, url: str) -> str | None:
        """Why calls to a URL will be refused, where its host shows that without a look-up."""
        try:
            host = urlsplit(url).hostname or ""
            self.permitted(["127.0.0.1", "::1"] if host == "localhost" else [host])
        except DestinationRefusedError as refusal:
            return str(refusal)
        except ValueError:  # a name
            pass
        return None


@lru_cache(maxsize=1024)
def _project_guard(allowed_destinations: str) -> AddressGuard:
    return AddressGuard([ip_network(each) for each in allowed_destinations.split()], _PROJECT_REMEDY)


def _destination(address: str) -> IPv4Address | IPv6Address:
    """Where packets for `address` end up."""
    parsed = ip_address(address.partition("%")[0])
    if any(parsed in network for network in _IPV4_IN_LAST_32_BITS):
        return IPv4Address(parsed.packed[-4:])
    return parsed
