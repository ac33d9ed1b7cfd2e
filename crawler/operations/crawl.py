"""The main job: run a spider on the store, then train and relabel."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from scrapy import Spider
from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.cluster.by_hand import join
from crawler.cluster.crawling import fetch_in_shards
from crawler.cluster.launchers import Launcher, launcher_for
from crawler.cluster.reconciling import reconcile
from crawler.components.context import CrawlContext
from crawler.components.settings_checks import prepare_settings
from crawler.engine import SpiderCall, run_spider
from crawler.errors import RunFailed
from crawler.freshness.history import last_run
from crawler.frontier.link_policy import load_link_policy
from crawler.frontier.link_rules import LinkRules
from crawler.operations.fetching import Fetch, fetch_listed_sites, fetch_own_requests, of_last_run
from crawler.operations.labelling import train_and_label
from crawler.operations.site_lists import read_lists
from crawler.reporting import counted, say
from crawler.reports.summary import progress_line, store_line, summary_lines
from crawler.spiders.sites import SiteSpider
from crawler.state.kept_settings import keep_settings, restore_settings
from crawler.state.lease import Lease, leased
from crawler.state.plugins_used import LINK_POLICY, SITE_SPIDER, check_link_policy
from crawler.state.runs import RunRecord
from crawler.state.tally import INTERRUPTED, Tally
from crawler.taxonomy import directories
from pipelines.corpus.own_pipelines import check_pipelines, keep_pipelines, pipelines_argument
from pipelines.corpus.policies import check_training_settings
from pipelines.db.contract import Store
from pipelines.db.notes import LABELS_STALE
from pipelines.db.tables import Event
from pipelines.options import Options, parse_option
from pipelines.remembered import analysis_fingerprint, check_analysis, options_for, remember
from pipelines.stores.opening import open_store


def run_crawl(
    settings: Settings, given: Mapping[str, Any], call: SpiderCall, *, hosted: tuple[Spider, Fetch] | None = None
) -> Tally:
    """`hosted` is for a spider that Scrapy has already made, with the way to let it run."""
    crawls_sites = issubclass(call.kind, SiteSpider)
    prepare_settings(settings, crawls_sites=crawls_sites)
    spider = (hosted[0] if hosted else call.kind(**call.arguments)) if crawls_sites else None
    spider = spider if isinstance(spider, SiteSpider) else None
    given = {**with_depth_limit(settings, given), **spider.given_options()} if spider else given
    typed = Options(**given)
    is_sharded = typed.shards > 1 or typed.ray_address or typed.shard is not None
    if is_sharded and (hosted or not spider):
        raise ShiwakeError("only a SiteSpider, such as `directory`, runs in shards, and only with `shiwake crawl`")
    if is_sharded and spider and spider.chooses_links:
        raise ShiwakeError(f"{spider.name} learns from each page in turn, so it does not run in shards")
    if typed.shard:
        return join(settings, typed, call)
    analysis_fingerprint(typed)
    load_link_policy(typed.link_policy)
    with (
        launcher_for(settings, typed) as launcher,
        spider.open_corpus(typed.store) if spider else open_store(typed.store, create=True) as store,
        RunRecord(store) as run_record,
    ):
        options = checked_options(settings, store, given, crawls_sites=crawls_sites)
        fetch = hosted[1] if hosted else fetcher(settings, call, launcher)
        with leased(options.store) as lease:
            reconcile(store, options.link_policy)
            named = spider.seed(store, options) if spider else None
            context = crawl_context(store, options, lease, call)
            if spider:
                context.chosen_only = spider.chooses_links
                keep_given(settings, store, given, None if spider.chooses_links else spider.name)
                directories.retry_unreadable(store)
                run_record.begin("crawl", lease.token)
                fetch_listed_sites(context, fetch, named, run_record, partial(read_lists, settings))
            else:
                remember(store, given)
                run_record.begin("crawl", lease.token)
                fetch_own_requests(context, fetch, run_record)
        spread = launcher.spread if launcher else None

        def relabel() -> None:
            if LABELS_STALE.read(store):
                train_and_label(store, options, spread)

        report(store, context.tally, f"crawl {call.name}", relabel)
    return context.tally


def crawl_context(store: Store, options: Options, lease: Lease, call: SpiderCall) -> CrawlContext:
    return CrawlContext(store, LinkRules(options, directories.origins(store)), lease, call.job)


def with_depth_limit(settings: Settings, given: Mapping[str, Any]) -> Mapping[str, Any]:
    """Scrapy's name for SHIWAKE_DEPTH. Its 0 means no limit, which a crawl of listed sites never has."""
    if not (limit := settings.getint("DEPTH_LIMIT")):
        return given
    return {**given, "depth": min(parse_option("depth", limit, "DEPTH_LIMIT"), given.get("depth", limit))}


def checked_options(
    settings: Settings, store: Store, given: Mapping[str, Any], *, crawls_sites: bool = True
) -> Options:
    """A spider that makes its own requests takes Scrapy's settings from its project alone."""
    if crawls_sites:
        restore_settings(settings, store)
        prepare_settings(settings)
        check_pipelines(settings, store)
        check_link_policy(store, given)
    options = options_for(store, given)
    check_analysis(store, options)
    check_training_settings(options)
    if options.min_interval > options.max_interval:
        raise ShiwakeError("SHIWAKE_MIN_INTERVAL is longer than SHIWAKE_MAX_INTERVAL")
    return options


def keep_given(settings: Settings, store: Store, given: Mapping[str, Any], spider: str | None) -> None:
    """So that the next command goes on as this one does."""
    remember(store, given)
    keep_settings(settings, store)
    keep_pipelines(settings, store)
    store.write([LINK_POLICY.row(given.get("link_policy", "")), *([SITE_SPIDER.row(spider)] if spider else [])])


def report(store: Store, tally: Tally, command: str, relabel: Callable[[], None]) -> None:
    """`command` is the one that goes on with what is left."""
    resume = f"shiwake {command} {pipelines_argument(store)}".strip()
    for line in (*summary_lines(tally, resume), store_line(store)):
        say(line)
    if (run := last_run(store)) > 1:
        counts = store.tally(Event, of_last_run(store), ("kind",))
        changes = ", ".join(f"{count:,} {kind}" for (kind,), count in sorted(counts.items()))
        say(f"Run {run}: {changes}; `shiwake changes` lists them." if changes else f"Run {run} changed nothing.")
    if tally.ending == INTERRUPTED:
        raise KeyboardInterrupt
    relabel()
    if tally.faults:
        raise ShiwakeError(f"{counted(tally.faults, 'error')} logged; the next run tries any such page again")
    if tally.failures:
        raise RunFailed("; ".join(tally.failures))


def fetcher(settings: Settings, spider: SpiderCall, launcher: Launcher | None) -> Fetch:
    if launcher:
        return partial(fetch_in_shards, settings, spider, launcher)
    return partial(run_spider, settings, spider, progress=progress_line)
