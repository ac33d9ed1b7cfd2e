"""Fetching a few given URLs with all of a crawl's politeness, into a throw-away store."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from msgspec.structs import replace
from scrapy.settings import Settings

from crawler.components.settings_checks import prepare_settings
from crawler.fetching.addresses import Reach
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.priorities import LISTED
from crawler.reports.summary import progress_line
from crawler.state.lease import Lease, leased
from crawler.state.tally import INTERRUPTED
from crawler.taxonomy.tree_language import guess_language
from pipelines.db.connecting import IN_MEMORY
from pipelines.db.contract import Store
from pipelines.db.tables import Backoff, Blocked, Directory, RulesFile, UrlRecord
from pipelines.net.urls import split, url_key
from pipelines.options import Options
from pipelines.stores.opening import open_store

if TYPE_CHECKING:
    from crawler.engine import SpiderCall


@contextmanager
def fetched(
    settings: Settings,
    store: Store,
    options: Options,
    urls: Mapping[str, Reach],
    depth: int,
    spider: "SpiderCall | None" = None,
    held: Lease | None = None,
) -> Iterator[Store]:
    """Takes the real store's lease unless it is `held`, and shares what it knows of hosts."""
    from crawler.components.context import CrawlContext
    from crawler.engine import SpiderCall, run_spider
    from crawler.spiders.directory import DirectorySpider

    prepare_settings(settings)
    with open_store(IN_MEMORY, create=True) as scratch:
        # No other process can fetch for a store in memory.
        with nullcontext(held) if held or store.location == IN_MEMORY else leased(options.store) as lease:
            origins = {split(url_key(url)).origin for url in urls}
            scratch.write(
                [*store.find(Blocked, {}), *store.find(Backoff, {}), *store.find(RulesFile, {"origin": origins})]
            )
            for url, reach in urls.items():
                key, source = url_key(url), f"reach {reach.name}"
                record = UrlRecord(key, url, split(key).origin, "start", source, listing=key, priority=LISTED)
                scratch.write([Directory(source, "", reach=reach), record])
            passing = replace(
                options, store=IN_MEMORY, depth=depth, allowed_domains=(), max_wait=min(options.max_wait, 20)
            )
            context = CrawlContext(scratch, LinkRules(passing, ()), lease, language=guess_language(store).language)
            run_spider(settings, spider or SpiderCall(DirectorySpider), context, progress_line)
            store.write([*scratch.find(Backoff, {}), *scratch.find(RulesFile, {})])
        if context.error:
            raise context.error
        if context.tally.ending == INTERRUPTED:
            raise KeyboardInterrupt
        yield scratch
