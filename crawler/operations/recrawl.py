"""One re-crawl: fetch what is due, then bring the labels up to date."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.cluster.by_hand import join
from crawler.cluster.launchers import launcher_for
from crawler.cluster.reconciling import reconcile
from crawler.operations.crawl import checked_options, keep_given, read_and_fetch, report
from crawler.operations.relabelling import refresh_labels
from crawler.reporting import say
from crawler.state.due import next_due, queue_due
from crawler.state.lease import leased
from crawler.state.replanning import last_listing_cap
from crawler.state.runs import RunRecord
from crawler.taxonomy.directories import HOW_TO_START
from pipelines.clock import now, timestamp
from pipelines.stores.contract import Store


def run_recrawl(
    settings: Settings,
    store: Store,
    given: Mapping[str, Any],
    *,
    everything: bool = False,
    queue: Callable[[Store], None] | None = None,
) -> None:
    """`queue` chooses what to fetch, in place of the due dates."""
    # A trial stays a trial.
    options = checked_options(settings, store, {"max_listings": last_listing_cap(store), **given})
    if options.shard:
        join(settings, options)
        return
    with launcher_for(settings, options) as launcher, RunRecord(store) as run_record:
        with leased(options.store) as lease:
            reconcile(store)
            due = when_due(store)
            keep_given(settings, store, given)
            tally = None
            # Shards that were started by hand wait for a run, even an empty one.
            if queue or everything or due <= now() or options.shard is not None:
                (queue or partial(queue_due, everything=everything))(store)
                run_record.begin("recrawl", lease.token)
                tally = read_and_fetch(
                    settings, store, options, None, lease, launcher=launcher, run_record=run_record, patient=True
                )
        relabel = partial(refresh_labels, store, options, launcher.spread if launcher else None)
        if tally:
            report(store, tally, "recrawl", relabel)
        else:
            say(f"Nothing is due until {timestamp(due)}.")
            relabel()


def when_due(store: Store) -> float:
    due = next_due(store)
    if due is None:
        raise ShiwakeError(f"nothing in {store.name} came from a crawl; {HOW_TO_START}")
    return due
