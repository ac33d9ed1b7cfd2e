"""The spider that fetches sitemaps, feeds and other lists of sites."""

import asyncio
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.http import Response

from crawler.spiders import sites
from crawler.state.visits import Ended
from pipelines.db.tables import Outcome, UrlRecord
from pipelines.labels.page_labels import listing_key

_MOST_BYTES = 64 * 2**20
"""A sitemap may have 50 MiB."""


class DownloadSpider(sites.SiteSpider):
    """Saves each response's body in `folder`, and follows no link. It has no name here, so `crawl` cannot run it."""

    folder: Path

    def request_for_record(self, record: UrlRecord) -> Request:
        request = super().request_for_record(record)
        request.meta["download_maxsize"] = max(_MOST_BYTES, self.settings.getint("DOWNLOAD_MAXSIZE"))
        return request

    async def parse(self, response: Response, **kwargs: Any) -> None:
        record = self.ticket_for(response).record
        assert record
        await asyncio.to_thread(saved_at(self.folder, record).write_bytes, response.body)
        self.report(Ended(record, Outcome.PARSED, "", status=response.status))


def saved_at(folder: Path, record: UrlRecord) -> Path:
    return folder / listing_key(record.key)
