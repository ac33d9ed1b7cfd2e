"""The main job: read the directories, fetch their sites, then train and relabel."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from scrapy.settings import Settings

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from crawler.cluster.by_hand import join
from crawler.cluster.crawling import fetch_in_shards
from crawler.cluster.launchers import Launcher, launcher_for
from crawler.cluster.reconciling import reconcile
from crawler.components.settings_checks import check_scrapy_settings
from crawler.engine import run_session
from crawler.errors import RunFailed
from crawler.freshness.history import last_run
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.pending import pending_origins
from crawler.operations.labelling import train_and_label
from crawler.reporting import counted, say
from crawler.reports.health import directory_failure, health_of, pages_failure
from crawler.reports.summary import progress_line, store_line, summary_lines
from crawler.session import Session
from crawler.state.kept_settings import keep_settings, restore_settings
from crawler.state.lease import Lease, leased
from crawler.state.moves import clear_moved
from crawler.state.new_rules import apply_new_rules
from crawler.state.replanning import replan
from crawler.state.runs import RunRecord
from crawler.state.tally import FINISHED, INTERRUPTED, Tally
from crawler.taxonomy import directories, generations
from pipelines.corpus.own_pipelines import check_pipelines, keep_pipelines, pipelines_argument
from pipelines.corpus.policies import check_training_settings
from pipelines.options import Options
from pipelines.remembered import analysis_fingerprint, check_analysis, options_for, remember
from pipelines.search.upkeep import forget_removed
from pipelines.stores.contract import Above, MissingStore, Store, StoreError, Where
from pipelines.stores.notes import LABELS_STALE
from pipelines.stores.opening import open_store
from pipelines.stores.tables import Directory, Event, Held, ListingSource, UrlRecord


@dataclass(frozen=True)
class Start:
    """The `-a` arguments. None leaves a directory as the store has it."""

    url: str | None = None
    under: CategoryPath | None = None
    profile: str | None = None


def run_crawl(settings: Settings, given: Mapping[str, Any], start: Start) -> None:
    check_scrapy_settings(settings)
    typed = Options(**given)
    if typed.shard:
        join(settings, typed)
        return
    analysis_fingerprint(typed)
    with launcher_for(settings, typed) as launcher, _open(typed.store, start) as store, RunRecord(store) as run_record:
        options = checked_options(settings, store, given)
        with leased(options.store) as lease:
            reconcile(store)
            named = _enrol(store, start, options.contact)
            keep_given(settings, store, given)
            directories.retry_unreadable(store)
            run_record.begin("crawl", lease.token)
            tally = read_and_fetch(settings, store, options, named, lease, launcher=launcher, run_record=run_record)
        spread = launcher.spread if launcher else None

        def relabel() -> None:
            if LABELS_STALE.read(store):
                train_and_label(store, options, spread)

        report(store, tally, "crawl directory", relabel)


def checked_options(settings: Settings, store: Store, given: Mapping[str, Any]) -> Options:
    restore_settings(settings, store)
    check_scrapy_settings(settings)
    check_pipelines(settings, store)
    options = options_for(store, given)
    check_analysis(store, options)
    check_training_settings(options)
    if options.min_interval > options.max_interval:
        raise ShiwakeError("SHIWAKE_MIN_INTERVAL is longer than SHIWAKE_MAX_INTERVAL")
    return options


def keep_given(settings: Settings, store: Store, given: Mapping[str, Any]) -> None:
    """So that the next command goes on as this one does."""
    remember(store, given)
    keep_settings(settings, store)
    keep_pipelines(settings, store)


def report(store: Store, tally: Tally, command: str, relabel: Callable[[], None]) -> None:
    """`command` is the one that goes on with what is left."""
    resume = f"shiwake {command} {pipelines_argument(store)}".strip()
    for line in (*summary_lines(tally, resume), store_line(store)):
        say(line)
    if (run := last_run(store)) > 1:
        counts = store.tally(Event, _of_last_run(store), ("kind",))
        changes = ", ".join(f"{count:,} {kind}" for (kind,), count in sorted(counts.items()))
        say(f"Run {run}: {changes}; `shiwake changes` lists them." if changes else f"Run {run} changed nothing.")
    if tally.ending == INTERRUPTED:
        raise KeyboardInterrupt
    relabel()
    if tally.faults:
        raise ShiwakeError(f"{counted(tally.faults, 'error')} logged; the next run tries any such page again")
    if tally.failures:
        raise RunFailed("; ".join(tally.failures))


def read_and_fetch(
    settings: Settings,
    store: Store,
    options: Options,
    named: Directory | None,
    lease: Lease | None,
    *,
    launcher: Launcher | None = None,
    run_record: RunRecord | None = None,
    categories_only: bool = False,
    patient: bool = False,
) -> Tally:
    if options.browser and not shutil.which(options.browser):
        raise ShiwakeError(f"SHIWAKE_BROWSER is {options.browser}, which is not a program")
    rules = LinkRules(options, directories.origins(store))
    # A run that was killed may have left some unsettled.
    clear_moved(store, rules, last_run(store))
    replan(store, rules)
    unconfirmed = named.key if named and not directories.has_begun(store, named) else ""
    unread = [each for each in store.find(Directory, {}) if not directories.is_read(store, each)]
    health = health_of(store)
    if launcher and lease:
        tally, error = fetch_in_shards(
            settings, store, options, lease, launcher, unconfirmed=unconfirmed, patient=patient
        )
        rules.directory_origins |= directories.origins(store)
    else:
        session = Session(
            settings, store, rules, lease, unconfirmed=unconfirmed, categories_only=categories_only, patient=patient
        )
        run_session(session, progress_line)
        tally, error = session.tally, session.error
    if run_record:
        run_record.tally = tally
    if error:
        if named and unconfirmed and not isinstance(error, StoreError) and not directories.has_begun(store, named):
            directories.forget_if_empty(store, named)
        raise error
    apply_new_rules(store, options, last_run(store))
    clear_moved(store, rules, last_run(store))
    forget_removed(store, options)
    tally.queued = pending_origins(store).total()
    for directory in store.find(Directory, {}):
        if directory.concluded != directory.generation:
            directories.drop_overview(store, directory)
            tally.doubtful += directories.doubtful(store, directory)
        if directories.is_read(store, directory):
            # A directory that has had listings may be down for a while; a re-crawl then only says so.
            must_list = directory == named or (directory in unread and not (patient and directory.concluded))
            tally.unreadable += _conclude(store, directory, options, must_list=must_list)
    # Those of a directory that was read again are known to be new only now.
    tally.listings += store.count(Event, {**_of_last_run(store), "kind": "added", "subject": "listing"})
    tally.held = store.find(Held, {"run": last_run(store)}, ("key",))
    if run_record:
        if tally.ending != INTERRUPTED:
            tried = [each for each in unread if tally.ending == FINISHED or directories.is_read(store, each)]
            failures = [*(directory_failure(store, each) for each in tried), pages_failure(store, health, tally)]
            tally.failures = list(filter(None, failures))
        # While the lease is held, or the run would seem killed for as long as it trains.
        run_record.save()
    return tally


def _of_last_run(store: Store) -> Where:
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


def _open(location: str, start: Start) -> Store:
    try:
        return open_store(location, create=start.url is not None)
    except MissingStore:
        raise ShiwakeError(f"there is no crawl to continue; {directories.HOW_TO_START}") from None


def _enrol(store: Store, start: Start, contact: str) -> Directory | None:
    if start.url:
        return directories.enrol(store, start.url, start.under, start.profile, contact)
    known = store.find(Directory, {})
    if not known and not (start == Start() and store.has(ListingSource, {})):
        raise ShiwakeError(f"{store.name} holds no directory to continue; {directories.HOW_TO_START}")
    if start == Start():
        return None
    if len(known) > 1:
        raise ShiwakeError(f"{store.name} holds {len(known)} directories; say which one with -a url=URL")
    return directories.amend(store, known[0], start.under, start.profile)
