"""Where a response sends its reader."""

from urllib.parse import quote

from scrapy.http import Response

from pipelines.net.urls import resolve

REDIRECTS = frozenset({301, 302, 303, 307, 308})
_PRINTABLE = bytes(range(0x21, 0x7F))


def redirect_target(response: Response) -> str | None:
    """None where the Location is missing or is not an http(s) address."""
    location = (response.headers.get("Location") or b"").strip()
    return resolve(escaped(location), response.url) if location else None


def escaped(address: bytes) -> str:
    """Byte by byte, which sends the server its own bytes back, whatever their encoding."""
    return quote(address, safe=_PRINTABLE)
