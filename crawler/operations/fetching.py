"""The fetching part of a run, with what must be put in order before it and concluded after it."""

import shutil
from collections.abc import Callable

from classifiers.errors import ShiwakeError
from crawler.components.context import CrawlContext
from crawler.freshness.history import last_run
from crawler.frontier.pending import pending_count, requests_of
from crawler.reports.health import directory_failure, health_of, pages_failure
from crawler.state.guesses import drop_spare_outages
from crawler.state.moves import clear_moved
from crawler.state.new_rules import apply_new_rules
from crawler.state.replanning import replan
from crawler.state.runs import RunRecord
from crawler.state.tally import FINISHED, INTERRUPTED
from crawler.taxonomy import directories, generations
from pipelines.db.block_list import erase_blocked
from pipelines.db.contract import Above, Store, StoreError, Where
from pipelines.db.tables import Directory, Event, Held, UrlRecord
from pipelines.differences import forget_differences
from pipelines.options import Options
from pipelines.search.upkeep import forget_removed

Fetch = Callable[[CrawlContext], None]
"""Runs a spider, here or in shards, and leaves its counts and any error in the context."""


def fetch_own_requests(context: CrawlContext, fetch: Fetch, run_record: RunRecord) -> None:
    """For a spider that makes all its requests itself. Any directories in the store are left alone."""
    store, tally = context.store, context.tally
    run_record.tally = tally
    erase_blocked(store)
    fetch(context)
    if context.error:
        raise context.error
    apply_new_rules(store, context.options, last_run(store))
    forget_removed(store, context.options)
    tally.queued = pending_count(store, [requests_of(context.job)])
    tally.held = store.find(Held, {"run": last_run(store)}, ("key",))
    forget_differences(store)
    run_record.save()


def fetch_listed_sites(
    context: CrawlContext,
    fetch: Fetch,
    named: Directory | None,
    run_record: RunRecord | None = None,
    read_lists: Callable[[CrawlContext], list[str]] = lambda _: [],
) -> None:
    """`named` is the directory that the run was asked for, which must give listings. `read_lists` gives failures."""
    store, options, rules = context.store, context.options, context.rules
    if options.browser and not shutil.which(options.browser):
        raise ShiwakeError(f"SHIWAKE_BROWSER is {options.browser}, which is not a program")
    # A run that was killed may have left some unsettled.
    clear_moved(store, rules, last_run(store))
    replan(store, rules, patient=context.patient)
    # After replanning, which would go through all their URLs again.
    of_lists = read_lists(context)
    unconfirmed = context.unconfirmed = named.key if named and not directories.has_begun(store, named) else ""
    unread = [each for each in store.find(Directory, {}) if not directories.is_read(store, each)]
    health = health_of(store)
    fetch(context)
    tally, error, patient = context.tally, context.error, context.patient
    if run_record:
        run_record.tally = tally
    if error:
        if named and unconfirmed and not isinstance(error, StoreError) and not directories.has_begun(store, named):
            directories.forget_if_empty(store, named)
        raise error
    apply_new_rules(store, options, last_run(store))
    clear_moved(store, rules, last_run(store))
    forget_removed(store, options)
    if tally.ending == FINISHED:
        drop_spare_outages(store)
    tally.queued = pending_count(store)
    for directory in store.find(Directory, {}):
        if directory.concluded != directory.generation:
            directories.drop_overview(store, directory)
            tally.doubtful += directories.doubtful(store, directory)
        if directories.is_read(store, directory):
            # A directory that has had listings may be down for a while; a re-crawl then only says so.
            must_list = directory == named or (directory in unread and not (patient and directory.concluded))
            tally.unreadable += _conclude(store, directory, options, must_list=must_list)
    # Those of a directory that was read again are known to be new only now.
    tally.listings += store.count(Event, {**of_last_run(store), "kind": "added", "subject": "listing"})
    tally.held = store.find(Held, {"run": last_run(store)}, ("key",))
    forget_differences(store)
    if run_record:
        if tally.ending != INTERRUPTED:
            tried = [each for each in unread if tally.ending == FINISHED or directories.is_read(store, each)]
            failures = [*(directory_failure(store, each) for each in tried), pages_failure(store, health, tally)]
            tally.failures = [*of_lists, *filter(None, failures)]
        # While the lease is held, or the run would seem killed for as long as it trains.
        run_record.save()


def of_last_run(store: Store) -> Where:
    return {"key": Above(f"{last_run(store):08}")}


def _conclude(store: Store, directory: Directory, options: Options, *, must_list: bool) -> list[UrlRecord]:
    """Gives the category pages that could not be read."""
    failed, begun = directories.unreadable(store, directory), directories.has_begun(store, directory)
    doubtful = directories.doubtful(store, directory) if must_list else []
    if generations.conclude(store, directory, options, last_run(store)) or not must_list:
        return failed + directories.cut_off(store, directory)
    cause = f"cannot read {failed[0].url}: {failed[0].reason}" if failed else ""
    if cause and not begun:
        raise ShiwakeError(cause)
    if doubtful and not cause:
        cause = f"{doubtful[0].url}: {doubtful[0].reason.removeprefix(directories.DOUBT)}"
    cure = "check the profile's selectors" if directory.profile else "describe its layout with -a profile=FILE"
    raise ShiwakeError(
        f"found no listings at {directory.url}{cause and f' ({cause})'}; {cure} (docs/how-to/directories.md)"
    )
