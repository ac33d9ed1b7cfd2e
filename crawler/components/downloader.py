"""Scrapy's downloader without its slots, whose pacing the gate has replaced."""

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.http import Response


class UnslottedDownloader(Downloader):
    async def _enqueue_request(self, request: Request) -> Response:
        return await self.handlers.download_request_async(request)
