"""The Scrapy add-on. `ADDONS = {"crawler.addon.Addon": 500}` in a project's settings enables it."""

from typing import Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.extensions.throttle import AutoThrottle
from scrapy.settings import Settings

from crawler.components import feeds, responses
from crawler.components.accept_language import AcceptLanguage
from crawler.components.acknowledgement import AckMiddleware
from crawler.components.analysis import AnalysisExtension
from crawler.components.control import RunControl
from crawler.components.cookies import HostCookies
from crawler.components.downloader import TicketDownloader
from crawler.components.politeness import PoliteHandler, PolitenessExtension
from crawler.components.repeats import RepeatMiddleware
from crawler.components.saved_cookies import CookieSaver
from crawler.components.scheduler import FrontierScheduler
from crawler.components.store import StoreExtension
from crawler.defaults import apply_defaults
from crawler.operations.hosted_crawl import HostedCrawl
from crawler.spiders.directory import DirectorySpider
from crawler.spiders.sites import SiteSpider
from crawler.spiders.urls import UrlsSpider
from pipelines.corpus.own_pipelines import CLASSIFYING, STORING, STRIPPING, TOKENIZING
from pipelines.stages import Classify, StorePages, StripTags, Tokenize

_OUTERMOST = -1000
_REQUIRED: dict[str, dict[type, int | None]] = {
    "EXTENSIONS": {
        HostedCrawl: _OUTERMOST,
        **dict.fromkeys((RunControl, StoreExtension, PolitenessExtension, AnalysisExtension), -100),
        AutoThrottle: None,  # The host throttle reads its settings.
    },
    "SPIDER_MIDDLEWARES": {AckMiddleware: _OUTERMOST},
    "DOWNLOADER_MIDDLEWARES": {
        responses.OptOutMiddleware: 10,
        responses.RenderingMiddleware: 20,
        responses.RevalidationMiddleware: 30,
        responses.StatusMiddleware: 40,
        # The download handler does their jobs.
        RobotsTxtMiddleware: None,
        HttpCompressionMiddleware: None,
    },
}
_OPTIONAL: dict[str, dict[type, int | None]] = {
    "ITEM_PIPELINES": {StripTags: STRIPPING, Tokenize: TOKENIZING, Classify: CLASSIFYING, StorePages: STORING},
    "DOWNLOADER_MIDDLEWARES": {AcceptLanguage: 950},
}
_BY_NAME: dict[str, dict[str, Any]] = {
    # A page must not be able to make the crawl read a local file.
    "DOWNLOAD_HANDLERS": {
        "http": PoliteHandler,
        "https": PoliteHandler,
        **dict.fromkeys(("file", "ftp", "ftps", "s3")),
    },
    "FEED_STORAGES": dict.fromkeys(("", "file"), feeds.FlushingFileStorage),
    "FEED_EXPORTERS": {
        "csv": feeds.CsvExporter,
        **dict.fromkeys(("jsonlines", "jsonl", "jl"), feeds.JsonLinesExporter),
    },
}


class Addon:
    """Gives a project's spiders shiwake's politeness, its durable frontier, and the pipelines that store pages."""

    def __init__(self, spider: type[Spider]) -> None:
        self._spider, self._crawls_sites = spider, issubclass(spider, SiteSpider)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler.spidercls)

    def update_settings(self, settings: Settings) -> None:
        apply_defaults(settings, crawls_sites=self._crawls_sites)
        settings.setdict({"SCHEDULER": FrontierScheduler, "DOWNLOADER": TicketDownloader}, "addon")
        for name, components in _REQUIRED.items():
            for component, priority in components.items():
                settings.set_in_component_priority_dict(name, component, priority)
        optional = [*_OPTIONAL.items()]
        if self._crawls_sites:
            # Thousands of strangers' sites must not share a jar, nor fill it.
            optional.append(("DOWNLOADER_MIDDLEWARES", {CookiesMiddleware: None, HostCookies: 700}))
        else:
            optional.append(("DOWNLOADER_MIDDLEWARES", {CookieSaver: 701}))
        if self._spider in (DirectorySpider, UrlsSpider):
            # Their callbacks do nothing with a page but yield it.
            optional.append(("DOWNLOADER_MIDDLEWARES", {RepeatMiddleware: 25}))
        for name, components in optional:
            for component, priority in components.items():
                settings.setdefault_in_component_priority_dict(name, component, priority)
        for name, by_name in _BY_NAME.items():
            settings.set(name, by_name | settings.getdict(name), settings.getpriority(name) or 0)
