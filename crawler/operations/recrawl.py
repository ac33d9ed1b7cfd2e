"""One re-crawl: fetch what is due, then bring the labels up to date."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.cluster.by_hand import join
from crawler.cluster.launchers import launcher_for
from crawler.cluster.reconciling import reconcile
from crawler.components.settings_checks import prepare_settings
from crawler.engine import SpiderCall
from crawler.given_settings import options_given_in
from crawler.operations.crawl import checked_options, crawl_context, fetcher, keep_given, report, with_depth_limit
from crawler.operations.fetching import fetch_listed_sites
from crawler.operations.relabelling import refresh_labels
from crawler.operations.site_lists import read_lists
from crawler.operations.spiders import spider_named
from crawler.reporting import say
from crawler.spiders.directory import DirectorySpider
from crawler.spiders.sites import SiteSpider
from crawler.state.due import next_due, queue_due
from crawler.state.lease import leased
from crawler.state.plugins_used import SITE_SPIDER
from crawler.state.replanning import last_listing_cap
from crawler.state.runs import RunRecord
from crawler.taxonomy.directories import HOW_TO_START
from pipelines.clock import now, timestamp
from pipelines.db.contract import Store
from pipelines.db.tables import UrlRecord


def run_recrawl(
    settings: Settings,
    store: Store,
    *,
    everything: bool = False,
    queue: Callable[[Store], None] | None = None,
) -> None:
    """`queue` chooses what to fetch, in place of the due dates."""
    call = SpiderCall(spider_named(settings, SITE_SPIDER.read(store) or DirectorySpider.name))
    if not issubclass(call.kind, SiteSpider):
        raise ShiwakeError(f"the sites in {store.name} are crawled by {call.name}, which is no longer a SiteSpider")
    call.kind.update_settings(settings)
    prepare_settings(settings)
    given = with_depth_limit(settings, options_given_in(settings))
    # A trial stays a trial.
    options = checked_options(settings, store, {"max_listings": last_listing_cap(store), **given})
    if options.shard:
        join(settings, options, call)
        return
    with launcher_for(settings, options) as launcher, RunRecord(store) as run_record:
        with leased(options.store) as lease:
            reconcile(store, options.link_policy)
            due = when_due(store)
            keep_given(settings, store, given, call.name)
            tally = None
            # Shards that were started by hand wait for a run, even an empty one.
            if queue or everything or due <= now() or options.shard is not None:
                (queue or partial(queue_due, everything=everything))(store)
                run_record.begin("recrawl", lease.token)
                context = replace(crawl_context(store, options, lease, call), patient=True)
                fetch_listed_sites(
                    context, fetcher(settings, call, launcher), None, run_record, partial(read_lists, settings)
                )
                tally = context.tally
        relabel = partial(refresh_labels, store, options, launcher.spread if launcher else None)
        if tally:
            report(store, tally, "recrawl", relabel)
        else:
            say(f"Nothing is due until {timestamp(due)}.")
            relabel()


def when_due(store: Store) -> float:
    due = next_due(store)
    if due is None and store.has(UrlRecord, {"via": "request"}):
        raise ShiwakeError(f"the pages in {store.name} came from a spider of your own; run it again to refresh them")
    if due is None:
        raise ShiwakeError(f"nothing in {store.name} came from a crawl; {HOW_TO_START}")
    return due
