"""Public IP addresses, told apart from version and section numbers."""

import re
from collections.abc import Iterator
from ipaddress import IPv4Address, IPv6Address, IPv6Network

from pipelines.masking.view import HIDDEN, after, before
from pipelines.text.content import Range

# Both start at a separator, since a literal is found much faster than a class.
_V4_TAIL = re.compile(r"\.(?<=[0-9]\.)[0-9]{1,3}\.[0-9]{1,3}\.[0-9]{1,3}(?![0-9A-Za-z]|\.[0-9])")
_V4_HEAD = re.compile(r"(?:(?<![0-9A-Za-z])|(?<=IP))(?<![0-9]\.)[0-9]{1,3}\Z")
_V6_TAIL = re.compile(
    r":(?<=[23][0-9a-f]{3}:)(?<![0-9a-z].{5})(?<!:[0-9a-f]{4}:.{5})"
    r"[0-9a-f]{1,4}(?:::?[0-9a-f]{1,4}){0,6}(?:::)?(?![0-9a-z]|:[0-9a-f]{1,4}:)",
    re.I | re.S,
)
_V6_DOCUMENTATION = IPv6Network("3fff::/20")
"""Older Pythons take it for public."""

_NUMBERED = re.compile(
    r"(?:(?<![a-z])(?:v|ver|versions?|build|release|rev|revision|firmware|update|patch|sections?|sec|chapter|clause"
    r"|paragraph|article|figure|fig|table|rule|step|ec|oid)|§|第|バージョン|ヴァージョン|ビルド|図|表)"
    r"(?: is| number)?[ .:=\"'|]{0,4}\Z|(?<![/\w.-])[a-z][\w.-]*/\Z|[=<>~]=\Z",
    re.I,
)
_NUMBERED_AFTER = re.compile(r"-(?:alpha|beta|rc|dev)|\.(?:tar|zip|exe|jar|msi|dmg)| ?[版節項章]", re.I)
_NETWORK = re.compile(
    r"(?<![a-z])(?:ip(?:s|v4)?|dns|addr(?:ess(?:es)?)?|(?:name)?servers?|hosts?|ping|ssh|dig|nslookup|traceroute|inet"
    r"|gateway|proxy|resolvers?|resolves?|connect(?:ed|ion|ing)?|client|port)(?![a-z])|アドレス|サーバ|ホスト|接続",
    re.I,
)
_PORT_OR_PREFIX = re.compile(r":[0-9]{2}|/[0-9]{1,2}(?![0-9.])")
_RESOLVERS = frozenset(["8.8.8.8", "8.8.4.4", "9.9.9.9", "1.1.1.1"])
_SMALL = 32


def find_ipv4(text: str) -> Iterator[Range]:
    done = 0
    for tail in _V4_TAIL.finditer(text):
        if not (head := _V4_HEAD.search(text, max(tail.start() - 3, done), tail.start())):
            continue
        if _is_address(head[0] + tail[0], before(text, head.start(), 50, done), after(text, tail.end(), 25)):
            yield head.start(), (done := tail.end())


def find_ipv6(text: str) -> Iterator[Range]:
    done = 0
    for tail in _V6_TAIL.finditer(text):
        start = tail.start() - 4
        try:
            address = IPv6Address(text[start : tail.end()])
        except ValueError:
            continue
        if start >= done and address.is_global and address not in _V6_DOCUMENTATION:
            yield start, (done := tail.end())


def _is_address(written: str, lead: str, trail: str) -> bool:
    try:
        address = IPv4Address(written)
    except ValueError:
        return False
    if not address.is_global or address.is_multicast or _NUMBERED_AFTER.match(trail):
        return False
    if lead.endswith("://"):
        return True
    if (numbered := _NUMBERED.search(lead)) and not _NETWORK.match(numbered[0]):
        return False
    if not _could_be_a_version(*address.packed):
        return True
    line = lead.rpartition("\n")[2]
    return bool(
        _PORT_OR_PREFIX.match(trail)
        or lead.rstrip(" ,/").removesuffix(" and").removesuffix(" or").endswith(HIDDEN)
        or _NETWORK.search(line or lead[-20:])
        or (line.strip("#-*> ") and (written in _RESOLVERS or _NETWORK.search(trail.partition("\n")[0])))
    )


def _could_be_a_version(first: int, second: int, third: int, last: int) -> bool:
    """Zeros and small parts are the mark of versions and sections, and are rare in addresses."""
    if not last or (not second and third < 2 * _SMALL):
        return True
    large = sum(part >= _SMALL for part in (first, second, third, last))
    return large < (2 if first < 12 and second < 100 else 1)
