"""Scrapy's way to the network. Whoever made a request, it passes the guard and the gate from here."""

from typing import TYPE_CHECKING, Any, cast

from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Response

if TYPE_CHECKING:
    from crawler.session import Session


class GatedHandler(BaseDownloadHandler):
    lazy = True

    async def download_request(self, request: Request) -> Response:
        session: Session = cast(Any, self.crawler.spider).session
        return await session.company.send(request)


def exact_request(url: str, meta: dict[str, Any], **arguments: Any) -> Request:
    """A request for exactly this URL."""
    return Request(url, meta={"verbatim_url": True, **meta}, dont_filter=True, **arguments)


def header_pairs(response: Response) -> tuple[tuple[str, str], ...]:
    """Without cookies, which stay in their jar."""
    return tuple(
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in response.headers.items()
        for value in values
        if name.lower() != b"set-cookie"
    )


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1").strip()
