"""Running a spider."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from crawler.api.arguments import checked_options, scrapy_settings
from crawler.results import CrawlResult

if TYPE_CHECKING:
    from scrapy import Spider


def crawl(spider: "str | type[Spider]", settings: Mapping[str, Any] | None = None, /, **arguments: Any) -> CrawlResult:
    """Run a spider to its end, then train and label. A crawl that was stopped goes on where it left off.

    It blocks, also inside a running event loop, and may be called any number of times.

    Args:
        spider: `"directory"`, the name of a spider in SPIDER_MODULES, or a spider's class.
        settings: shiwake's and Scrapy's, as with `-s`.
        **arguments: The spider's, as with `-a`.

    Returns:
        What this run did.

    Raises:
        ShiwakeError: A setting or an argument is wrong, or the run failed. What was fetched stays in the store.
    """
    from crawler.engine import SpiderCall
    from crawler.given_settings import options_given_in
    from crawler.operations.crawl import run_crawl
    from crawler.operations.spiders import spider_named

    checked_options(settings or {})
    merged = scrapy_settings(settings or {})
    kind = spider_named(merged, spider) if isinstance(spider, str) else spider
    kind.update_settings(merged)
    tally = run_crawl(merged, options_given_in(merged), SpiderCall(kind, arguments))
    outcomes = {outcome.value: count for outcome, count in tally.outcomes.items()}
    return CrawlResult(tally.ending, tally.pages, tally.unchanged, tally.listings, tally.queued, outcomes)
