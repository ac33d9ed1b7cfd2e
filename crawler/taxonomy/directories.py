"""The directories in a store: adding one, reading one anew, and forgetting one that gave nothing."""

import re

from msgspec.structs import replace

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from crawler.directory.reading import Place
from crawler.fetching.addresses import Reach, reach_of
from crawler.freshness.category_links import links_so_far
from crawler.frontier import candidates
from pipelines.category_paths import show_path
from pipelines.db.contract import Delete, Store
from pipelines.db.notes import corpus_changed
from pipelines.db.tables import MISSING, CategoryLinks, Code, Directory, Listing, Outcome, UrlRecord
from pipelines.net.identity import contact_needed
from pipelines.net.urls import resolve, split, url_key
from pipelines.workers.parallel import batched

_FEWEST_IN_OVERVIEW, _OVERVIEW_SHARE = 3, 0.8
DOUBT = "doubtful: "
HOW_TO_START = "start one with `shiwake crawl directory -a url=https://example.org/directory/`, or try `shiwake demo`"


def start_url(typed: str) -> str:
    typed = typed.strip()
    shown = re.sub(r"[^/]*@", "", typed)
    if "@" in typed.partition("://")[2].partition("/")[0]:
        raise ShiwakeError("a start URL cannot hold a user name or password: shiwake reads public pages only")
    if not re.match("https?://", typed, re.I) or not (url := resolve(typed)):
        raise ShiwakeError(f"{shown!r} is not a web address; write it in full, such as https://example.org/directory/")
    return url


def enrol(store: Store, url: str, under: CategoryPath | None, profile: str | None, contact: str) -> Directory:
    """Make sure that the directory at `url` is in the store and its start page in the queue."""
    key = url_key(url)
    record = store.one(UrlRecord, key)
    if record and record.category_position and record.outcome != Outcome.SKIPPED:
        if path := candidates.position_of(record).path:
            raise ShiwakeError(f"{url} is already in {store.name}, as {show_path(path)}; leave out -a url to continue")
        key = record.directory
    known = store.one(Directory, key)
    if known is None and under is None and store.has(Listing, {}):
        raise ShiwakeError(
            f"{store.name} already holds a tree; say where this directory hangs with -a under=PATH"
            " (under=/ for the top), or use another store with -s SHIWAKE_STORE=FILE"
        )
    return amend(store, known or Directory(key, url, reach=start_reach(url, contact)), under, profile)


def amend(store: Store, known: Directory, under: CategoryPath | None, profile: str | None) -> Directory:
    """Change a directory's parent or profile, and read it again. Its old listings stay until that is done."""
    directory = replace(
        known, under=known.under if under is None else under, profile=known.profile if profile is None else profile
    )
    if directory == known and has_begun(store, directory):
        return directory
    directory = read_anew(store, directory)
    # The user has asked for another reading, so it is not held for being different.
    store.write([Delete(CategoryLinks, {"directory": directory.key})])
    return directory


def read_anew(store: Store, directory: Directory) -> Directory:
    start = candidates.for_category(directory.url, Place(directory.url), directory.key, "start")
    store.write(list(links_so_far(store, directory)))
    # Due at once, so that a kill between these writes does not leave it with nothing queued for long.
    directory = replace(directory, generation=directory.generation + 1, due=0.0)
    store.write([directory, Delete(UrlRecord, {"listing": directory.key}), start])
    return directory


def origins(store: Store) -> set[str]:
    keys = [directory.key for directory in store.find(Directory, {})]
    read = store.tally(UrlRecord, {"listing": keys, "outcome": Outcome.READ}, ("origin",))
    return {origin for (origin,) in read} | {split(key).origin for key in keys}


def start_reach(url: str, contact: str) -> Reach:
    """Return how private an address the crawl may fetch. It is fixed once, so a later DNS answer cannot widen it."""
    # They load Scrapy and aiohttp, which reports and imports do without.
    from crawler.fetching.failures import NoAnswer
    from crawler.fetching.resolver import look_up
    from pipelines.workers.private_loop import PrivateLoop

    host = split(url).host
    try:
        with PrivateLoop() as runner:
            reaches = set(map(reach_of, runner.run(look_up(host))))
    except NoAnswer as error:
        raise ShiwakeError(f"cannot read {url}: {error}") from None
    if Reach.NEVER in reaches:
        raise ShiwakeError(f"{host} has a link-local or reserved address, which shiwake never fetches")
    if Reach.PUBLIC in reaches and not contact:
        raise contact_needed(host)
    return min(reaches)


def has_begun(store: Store, directory: Directory) -> bool:
    return store.has(UrlRecord, {"listing": directory.key, "outcome": Outcome.READ})


def is_read(store: Store, directory: Directory) -> bool:
    return not store.has(UrlRecord, {"listing": directory.key, "outcome": (Outcome.QUEUED, Outcome.ERROR)})


def unreadable(store: Store, directory: Directory) -> list[UrlRecord]:
    """The category pages that were asked for and could not be read."""
    outcomes = (Outcome.FAILED, Outcome.DISALLOWED, Outcome.UNSUITABLE, Outcome.OUT_OF_BOUNDS)
    return store.find(UrlRecord, {"listing": directory.key, "outcome": outcomes}, ("key",))


def cut_off(store: Store, directory: Directory) -> list[UrlRecord]:
    """The category pages that were left because the directory seemed endless there."""
    traps = (Code.TRAP, Code.TRAP_LIMIT)
    return store.find(UrlRecord, {"listing": directory.key, "outcome": Outcome.SKIPPED, "code": traps}, ("key",))


def doubtful(store: Store, directory: Directory) -> list[UrlRecord]:
    """The pages whose reading may be wrong. Each one's reason says why."""
    return [
        record
        for outcome in (Outcome.READ, Outcome.DROPPED)
        for record in store.find(
            UrlRecord, {"listing": directory.key, "outcome": outcome, "code": Code.DOUBTFUL}, ("key",)
        )
    ]


def drop_overview(store: Store, directory: Directory) -> None:
    """Delete the start page's listings if they only repeat its categories': an index's name is no label."""
    starts = store.find(UrlRecord, {"listing": directory.key, "outcome": Outcome.READ, "priority": 0})
    own = store.find(Listing, {"category": (categories := {record.category for record in starts})})
    pages = {record.key for record in starts}
    filed = {
        listing.start
        for keys in batched((listing.start for listing in own), 2000)
        for listing in store.find(
            Listing, {"start": keys, "directory": directory.key, "generation": directory.generation}
        )
        if listing.category not in categories and listing.found_on not in pages
    }
    if len(filed) >= max(_FEWEST_IN_OVERVIEW, _OVERVIEW_SHARE * len(own)):
        repeated = (listing.key for listing in own if listing.start in filed)
        store.write([*corpus_changed(), *(Delete(Listing, {"key": keys}) for keys in batched(repeated, 2000))])


def retry_unreadable(store: Store) -> None:
    """Queue unreadable category pages again, unless gone or held, since a whole subtree depends on each."""
    store.write([
        replace(record, outcome=Outcome.QUEUED, attempts=0, hops=0)
        for directory in store.find(Directory, {})
        for record in unreadable(store, directory)
        if record.status not in MISSING and record.code != Code.HELD
    ])  # fmt: skip


def forget_if_empty(store: Store, directory: Directory) -> None:
    """Delete a directory with no listings, so that a mistyped address or profile does not hinder the next try."""
    if not store.has(Listing, {"directory": directory.key}):
        store.write([Delete(UrlRecord, {"listing": directory.key}), Delete(Directory, {"key": directory.key})])
