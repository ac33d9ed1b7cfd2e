"""Where a response sends its reader."""

from collections.abc import Awaitable, Callable
from urllib.parse import quote

from scrapy.http import Response

from pipelines.net.urls import resolve

REDIRECTS = frozenset({301, 302, 303, 307, 308})
_PRINTABLE = bytes(range(0x21, 0x7F))


def redirect_target(response: Response) -> str | None:
    """None where the Location is missing or is not an http(s) address."""
    location = (response.headers.get("Location") or b"").strip()
    return resolve(escaped(location), response.url) if location else None


async def follow_redirects(
    url: str,
    get: Callable[[str], Awaitable[Response | None]],
    most: int,
    is_worth: Callable[[str], bool] = lambda _: True,
) -> tuple[Response | None, list[str]]:
    """The last reply, and the addresses that were asked for. `get` gives None for one that it may not fetch.

    The reply is still a redirect where there were over `most`, or where its target is not worth following.
    """
    way = [url]
    while (response := await get(way[-1])) and response.status in REDIRECTS:
        if not (target := redirect_target(response)) or len(way) > most or not is_worth(target):
            break
        way.append(target)
    return response, way


def escaped(address: bytes) -> str:
    """Byte by byte, which sends the server its own bytes back, whatever their encoding."""
    return quote(address, safe=_PRINTABLE)
