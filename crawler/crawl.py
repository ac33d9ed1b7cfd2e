"""The main job: read the directories, fetch their sites, then train and relabel."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scrapy.settings import Settings

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from crawler.engine import run_session
from crawler.frontier import directories
from crawler.frontier.lease import Lease, leased
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.replanning import replan
from crawler.labelling import train_and_label
from crawler.scrapy_settings import check_scrapy_settings
from crawler.session import Session
from crawler.summary import progress_line, summary_lines
from crawler.tally import INTERRUPTED, Tally
from crawler.terminal import counted, say
from pipelines.options import Options
from pipelines.policies import check_training_settings
from pipelines.remembered import analysis_fingerprint, check_analysis, options_for, remember
from pipelines.stores.contract import MissingStore, Store
from pipelines.stores.notes import EDITED_BY_PIPELINES, LABELS_STALE
from pipelines.stores.opening import open_store
from pipelines.stores.tables import Directory, Entry, ListingSource, Outcome


@dataclass(frozen=True)
class Start:
    """The `-a` arguments. None leaves a directory as the store has it."""

    url: str | None = None
    under: CategoryPath | None = None
    profile: str | None = None


def run_crawl(settings: Settings, given: Mapping[str, Any], start: Start) -> Tally:
    check_scrapy_settings(settings)
    analysis_fingerprint(Options(**given))
    with _open(Options(**given).store, start) as store:
        options = options_for(store, given)
        check_analysis(store, options)
        check_training_settings(options)
        with leased(options.store) as lease:
            named = _enrol(store, start, options.contact)
            remember(store, given)
            if settings.getdict("ITEM_PIPELINES"):
                store.write([EDITED_BY_PIPELINES.row(True)])
            directories.retry_unreadable(store)
            tally = read_and_fetch(settings, store, options, named, lease)
        for line in summary_lines(tally):
            say(line)
        if tally.ending == INTERRUPTED:
            raise KeyboardInterrupt
        if LABELS_STALE.read(store):
            train_and_label(store, options)
        if tally.faults:
            raise ShiwakeError(f"{counted(tally.faults, 'error')} logged; the next run tries any such page again")
        return tally


def read_and_fetch(
    settings: Settings,
    store: Store,
    options: Options,
    named: Directory | None,
    lease: Lease | None,
    *,
    categories_only: bool = False,
) -> Tally:
    if options.browser and not shutil.which(options.browser):
        raise ShiwakeError(f"SHIWAKE_BROWSER is {options.browser}, which is not a program")
    rules = LinkRules(options, directories.origins(store))
    replan(store, rules)
    unconfirmed = named.key if named and not directories.has_begun(store, named) else ""
    unread = [each for each in store.find(Directory, {}) if not directories.is_read(store, each)]
    session = Session(settings, store, rules, lease, unconfirmed=unconfirmed, categories_only=categories_only)
    run_session(session, progress_line)
    if session.error:
        if named and session.unconfirmed:
            directories.forget_if_empty(store, named)
        raise session.error
    session.tally.queued = store.count(Entry, {"outcome": Outcome.QUEUED})
    for directory in store.find(Directory, {}):
        if directories.is_read(store, directory):
            must_list = directory == named or directory in unread
            session.tally.unreadable += _conclude(store, directory, must_list=must_list)
    return session.tally


def _conclude(store: Store, directory: Directory, *, must_list: bool) -> list[Entry]:
    """Gives the category pages that could not be read."""
    failed, begun = directories.unreadable(store, directory), directories.has_begun(store, directory)
    if directories.conclude(store, directory) or not must_list:
        return failed + directories.cut_off(store, directory)
    cause = f"cannot read {failed[0].url}: {failed[0].reason}" if failed else ""
    if cause and not begun:
        raise ShiwakeError(cause)
    cure = "check the profile's selectors" if directory.profile else "describe its layout with -a profile=FILE"
    raise ShiwakeError(f"found no listings at {directory.url}{cause and f' ({cause})'}; {cure} (docs/directories.md)")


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
