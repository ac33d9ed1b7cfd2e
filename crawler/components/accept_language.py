"""Asking for pages in the language of the tree that lists them."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from crawler.fetching.requests import fetch_options


class AcceptLanguage:
    """A downloader middleware, for requests whose fetch options give a `language`. A user's own header wins."""

    def __init__(self, *, is_given: bool) -> None:
        self._is_given = is_given

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        given = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS")
        return cls(is_given=any(name.lower() == "accept-language" for name in given))

    def process_request(self, request: Request) -> None:
        if not self._is_given and (language := fetch_options(request).get("language")):
            # Any language is better than a refusal.
            wanted = "en" if language == "en" else f"{language},en;q=0.9"
            request.headers.setdefault("Accept-Language", f"{wanted},*;q=0.5")
