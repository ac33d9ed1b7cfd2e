"""How private an IP address is, and so which crawls may reach it."""

from enum import IntEnum
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network


class Reach(IntEnum):
    """A crawl may go to addresses up to its own reach."""

    PUBLIC = 0
    PRIVATE = 1
    LOOPBACK = 2
    NEVER = 3


# Clouds' metadata services that are not link-local.
_METADATA = tuple(map(ip_address, ("100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254")))
_NAT64 = ip_network("64:ff9b::/96")
_THIS_NETWORK = ip_network("0.0.0.0/8")


@lru_cache(maxsize=4096)
def reach_of(text: str) -> Reach:
    address = _unwrapped(ip_address(text))
    if address.is_link_local or address.is_multicast or address in _METADATA:
        return Reach.NEVER
    # Connecting to the unspecified address connects to this machine.
    if address.is_loopback or address.is_unspecified or address in _THIS_NETWORK:
        return Reach.LOOPBACK
    if address.is_reserved:
        return Reach.NEVER
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    return Reach.PUBLIC if address.is_global and not is_site_local else Reach.PRIVATE


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """An IPv6 address may be only a wrapper around an IPv4 one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
