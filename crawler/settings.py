"""Scrapy's settings as shiwake needs them. Those that begin with SHIWAKE_ are in pipelines/options.py."""

BOT_NAME = "shiwake"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"

# As the base, so that a user's ITEM_PIPELINES adds to these.
ITEM_PIPELINES_BASE = {
    "pipelines.stages.StripTags": 100,
    "pipelines.stages.Tokenize": 200,
    "pipelines.stages.Classify": 300,
    "pipelines.stages.StorePages": 400,
}

SCHEDULER = "crawler.components.scheduler.FrontierScheduler"
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "crawler.fetching.requests.GatedHandler")

DOWNLOAD_DELAY = 1.0
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_MAXSIZE = 4 * 2**20
DOWNLOAD_VERIFY_CERTIFICATES = True
REDIRECT_MAX_TIMES = 8
# Counts a page until it is stored, so it is also the most that a killed crawl fetches again.
CONCURRENT_REQUESTS = 192
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,text/plain;q=0.9,*/*;q=0.1"}

DOWNLOADER = "crawler.components.downloader.UnslottedDownloader"
ASYNCIO_EVENT_LOOP = "uvloop.Loop"
# Robots rules, redirects, retries, depth and duplicates belong to the frontier, where they outlive a crash.
DOWNLOADER_MIDDLEWARES_BASE = {
    "crawler.components.cookies.HostCookies": 700,
    "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 750,
    "crawler.components.accept_language.AcceptLanguage": 950,
}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
EXTENSIONS_BASE = {
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
# A response gives one item, and Scrapy starts this many tasks for each.
CONCURRENT_ITEMS = 1
SCRAPER_SLOT_MAX_ACTIVE_SIZE = 32 * 2**20
WARN_ON_GENERATOR_RETURN_VALUE = False

# JSON only: in CSV, a page's text could run as a spreadsheet formula.
FEED_EXPORTERS_BASE = {
    "json": "scrapy.exporters.JsonItemExporter",
    **dict.fromkeys(("jsonlines", "jsonl", "jl"), "crawler.components.feeds.JsonLinesExporter"),
}
FEED_EXPORT_ENCODING = "utf-8"

LOG_LEVEL = "WARNING"
LOG_FORMATTER = "crawler.components.logs.BriefLogFormatter"
