"""A throw-away store for trying something out, which still has the real one's contact and block list."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from scrapy import Spider
from scrapy.settings import Settings

from crawler.components.context import CrawlContext
from crawler.components.settings_checks import prepare_settings
from crawler.frontier.link_rules import LinkRules
from crawler.spiders.sites import SiteSpider
from pipelines.db.connecting import IN_MEMORY
from pipelines.db.contract import MissingStore
from pipelines.db.tables import Blocked
from pipelines.options import Options
from pipelines.remembered import options_for
from pipelines.stores.opening import open_store


@contextmanager
def scratch_context(settings: Settings, given: Mapping[str, Any], spider: type[Spider]) -> Iterator[CrawlContext]:
    prepare_settings(settings, crawls_sites=issubclass(spider, SiteSpider))
    contact, blocked = Options(**given).contact, list[Blocked]()
    with suppress(MissingStore), open_store(Options(**given).store) as store:
        contact, blocked = options_for(store, given).contact, store.find(Blocked, {})
    with open_store(IN_MEMORY, create=True) as scratch:
        scratch.write(blocked)
        yield CrawlContext(scratch, LinkRules(Options(**{**given, "store": IN_MEMORY, "contact": contact}), ()), None)
