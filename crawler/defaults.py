"""The defaults that the add-on gives Scrapy's settings. A project's own values override them."""

from typing import Any

from scrapy.settings import BaseSettings, default_settings

# Scrapy 2.20 renamed it.
_ACTIVE_SIZE = next(filter(vars(default_settings).get, ("RESPONSE_MAX_ACTIVE_SIZE", "SCRAPER_SLOT_MAX_ACTIVE_SIZE")))

DEFAULTS: dict[str, Any] = {
    "DOWNLOAD_DELAY": 1.0,
    "DOWNLOAD_TIMEOUT": 30,
    "DOWNLOAD_MAXSIZE": 64 * 2**20,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    # Counts a page until it is stored, so it is also the most that a killed crawl fetches again.
    "CONCURRENT_REQUESTS": 192,
    _ACTIVE_SIZE: 32 * 2**20,
    "ROBOTSTXT_OBEY": True,
    # The download handler adds shiwake's name and the contact to whatever is set.
    "USER_AGENT": None,
    # Each would let a local user run code in the crawl.
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "LOG_FORMATTER": "crawler.components.logs.BriefLogFormatter",
}
SITE_DEFAULTS: dict[str, Any] = DEFAULTS | {
    "DOWNLOAD_MAXSIZE": 4 * 2**20,
    "REDIRECT_MAX_TIMES": 8,
    "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,application/xhtml+xml,text/plain;q=0.9,*/*;q=0.1"},
    # A response gives one item, and Scrapy starts this many tasks for each.
    "CONCURRENT_ITEMS": 1,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "FEED_EXPORT_ENCODING": "utf-8",
}
"""For a SiteSpider, which fetches only pages to store."""


def apply_defaults(settings: BaseSettings, *, crawls_sites: bool) -> None:
    settings.setdict(SITE_DEFAULTS if crawls_sites else DEFAULTS, "addon")
