"""The guard as a pure function. Nothing here is dialled."""

from ipaddress import ip_network

import pytest

from duebell.delivery.guard import AddressGuard, DestinationRefusedError

NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.9 168.63.129.16
    169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1
    198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.1 239.255.255.255 240.0.0.1 255.255.255.255
    :: ::1 ::127.0.0.1 ::8.8.8.8 ::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::ffff:100.64.0.1 ::ffff:0:10.0.0.1
    64:ff9b::10.0.0.1 64:ff9b:1::8.8.8.8 100::1 2001::1 2001:db8::1 2002:7f00:1:: 3fff::1 5f00::1
    fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1
"""
PUBLIC = """
    1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 192.169.0.0
    198.20.0.0 223.255.255.255 2001:4860:4860::8888 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::8.8.8.8
"""


def test_only_public_addresses_are_permitted():
    guard = AddressGuard([])
    assert [address for address in NOT_PUBLIC.split() if guard.permits(address)] == []
    assert [address for address in PUBLIC.split() if not guard.permits(address)] == []


def test_an_allowed_network_opens_itself_and_nothing_else():
    guard = AddressGuard([ip_network("10.1.0.0/16"), ip_network("fd00::/8")])
    assert all(map(guard.permits, ["10.1.2.3", "::ffff:10.1.2.3", "fd00::1", "1.1.1.1"]))
    assert not any(map(guard.permits, ["10.2.0.0", "127.0.0.1", "fc00::1"]))


def test_allowing_all_of_ipv6_does_not_open_private_ipv4():
    assert not AddressGuard([ip_network("::/0")]).permits("::ffff:10.0.0.1")


def test_of_a_names_addresses_only_the_permitted_are_offered():
    assert AddressGuard([]).permitted(["10.0.0.1", "1.1.1.1", "::1"]) == ["1.1.1.1"]


def test_a_refusal_names_a_flag_that_would_lift_it():
    for address in NOT_PUBLIC.split():
        with pytest.raises(DestinationRefusedError) as refusal:
            AddressGuard([]).permitted([address])
        suggested = str(refusal.value).split("--allow-destination ")[1].removesuffix(".")
        assert AddressGuard([ip_network(suggested)]).permits(address)
