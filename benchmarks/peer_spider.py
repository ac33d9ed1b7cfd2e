"""Stock Scrapy, for speed.py to run. It only follows links.

With `-a mongo=URL` it also does the usual recipe, and with `-a text=yes` it finds main text with trafilatura.
"""

import re
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from typing import Any, ClassVar

from scrapy import Request, Spider
from scrapy.http import TextResponse
from scrapy.linkextractors import LinkExtractor

DEPTH = 2
_KANA = re.compile("[ぁ-ん]")
_LINKS = LinkExtractor(allow=r"^http://127(\.\d+){3}:\d+/", tags=("a", "area", "frame"), attrs=("href", "src"))


class PeerSpider(Spider):
    name = "peer"
    url: str
    mongo = text = ""
    custom_settings: ClassVar[dict[str, Any]] = {
        "ROBOTSTXT_OBEY": True,
        "CONCURRENT_REQUESTS": 64,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
        "DOWNLOAD_DELAY": 0,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }

    async def start(self) -> AsyncIterator[Request]:
        if self.mongo:
            # Imported here, so that the link-following crawl does not pay for them.
            from janome.tokenizer import Tokenizer
            from pymongo import MongoClient

            self.tokenizer, self.pages = Tokenizer(), MongoClient(self.mongo).get_default_database().pages
        yield Request(self.url, self.category)

    def category(self, response: TextResponse) -> Iterator[Request]:
        for link in _LINKS.extract_links(response):
            yield Request(link.url, self.category if link.url.startswith(self.url) else self.page)

    def page(self, response: TextResponse, depth: int = 0) -> Iterator[Request | dict[str, Any]]:
        if self.text:
            import trafilatura

            yield {"url": response.url, "text": trafilatura.extract(response.body)}
        if self.mongo:
            self._store(response)
        if depth < DEPTH:
            for link in _LINKS.extract_links(response):
                yield Request(link.url, self.page, cb_kwargs={"depth": depth + 1})

    def _store(self, response: TextResponse) -> None:
        text = " ".join(response.xpath("//text()[not(ancestor::script or ancestor::style)]").getall())
        text = " ".join(text.split())
        if _KANA.search(text):
            terms = [each.surface for each in self.tokenizer.tokenize(text) if each.part_of_speech.startswith("名詞")]
        else:
            terms = re.findall(r"\w+", text.lower())
        self.pages.insert_one({"url": response.url, "text": text, "terms": list(Counter(terms).items())})
