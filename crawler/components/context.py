"""What one run of a spider is given before Scrapy starts, and how its components find it and each other."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, cast

from scrapy.crawler import Crawler

from classifiers.errors import ShiwakeError
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.shards import UNSHARDED, Shard
from crawler.state.lease import Lease
from crawler.state.tally import Tally
from pipelines.db.contract import Store
from pipelines.db.tables import Directory
from pipelines.options import Options

_CONTEXT, _COMPONENTS = "shiwake_context", "shiwake_components"


@dataclass
class CrawlContext:
    store: Store
    rules: LinkRules
    lease: Lease | None
    job: str = ""
    """Names the spider's own requests in the store."""
    unconfirmed: str = ""
    """The key of a new directory: if its start page cannot be read, the run fails at once."""
    categories_only: bool = False
    chosen_only: bool = False
    """The spider chooses links as it goes, and the rest of the queue stays."""
    patient: bool = False
    """An origin whose circuit breaker is open is not tried before it is due."""
    language: str = ""
    """The one to ask for, where the store holds no tree to take it from."""
    shard: Shard = UNSHARDED
    is_resumed: bool = False
    """The job has had an earlier run, whose items are in the feeds."""
    tally: Tally = field(default_factory=Tally)
    error: Exception | None = None
    """What ended the run, if something did."""

    @cached_property
    def directories(self) -> dict[str, Directory]:
        """By key, as they are when the spider starts."""
        return {directory.key: directory for directory in self.store.find(Directory, {})}

    @property
    def options(self) -> Options:
        return self.rules.options


def attach(crawler: Crawler, context: CrawlContext) -> None:
    vars(crawler)[_CONTEXT] = context


def context_of(crawler: Crawler) -> CrawlContext | None:
    return vars(crawler).get(_CONTEXT)


class Component:
    """There is one of each kind for a crawler, whoever asks for it first."""

    def __init__(self, crawler: Crawler) -> None:
        if not (context := context_of(crawler)):
            raise ShiwakeError(f'{type(self).__name__} needs the add-on: ADDONS = {{"crawler.addon.Addon": 500}}')
        self.crawler, self.context = crawler, context

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        made: dict[type, Any] = vars(crawler).setdefault(_COMPONENTS, {})
        if cls not in made:
            made[cls] = cls(crawler)
        return cast(Self, made[cls])
