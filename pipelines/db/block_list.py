"""Hosts whose owners asked to be left out: nothing is fetched from them, and nothing of theirs is kept."""

from collections.abc import Callable, Iterable, Iterator

from pipelines.db.contract import Change, Delete, Row, Scalar, Store, Update
from pipelines.db.models import delete_trained_model
from pipelines.db.notes import Fact, corpus_changed
from pipelines.db.page_rows import deletions
from pipelines.db.render_sources import sources_of
from pipelines.db.site_lists import forget_list
from pipelines.db.tables import (
    PAGE_TABLES,
    SEARCH_TABLES,
    Blocked,
    CategoryResponse,
    Code,
    Departure,
    Held,
    Listing,
    Note,
    Outage,
    Outcome,
    Page,
    RawResponse,
    RulesFile,
    SiteList,
    StandingsPart,
    UrlRecord,
)
from pipelines.net.urls import split
from pipelines.workers.parallel import batched

BLOCKED = "its host is on the block list"
BORROWED = "it was rendered with text from a blocked host"
_UNERASED = Fact("unerased", bool)
_BY_URL: tuple[type[Row], ...] = (*PAGE_TABLES, Held, Departure, CategoryResponse)
_UNVISITED: dict[str, Scalar] = {
    "target": "",
    "revisit": False,
    "fingerprint": "",
    "etag": "",
    "last_modified": "",
    "due": 0.0,
    "status": 0,
    "code": Code.NONE,
}


class BlockList:
    """A name covers its subdomains."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = frozenset(names)

    def __contains__(self, host: str) -> bool:
        labels = host.split(".") if self.names else []
        return any(".".join(labels[start:]) in self.names for start in range(len(labels)))

    def reload(self, store: Store) -> bool:
        """Says whether the list has changed."""
        before, self.names = self.names, frozenset(row.key for row in store.find(Blocked, {}))
        return self.names != before


def block(store: Store, names: Iterable[str], report: Callable[[list[str], str], list[Row]] = lambda *_: []) -> int:
    """Says how many pages were deleted. `report` gives the rows that record it, from their keys and the reason."""
    (blocked := BlockList()).reload(store)
    blocked.names |= set(names)
    # By key and not through the URL records, since a killed run leaves rows that no record vouches for.
    found = {table: _keys_on(store, table, blocked) for table in _BY_URL}
    pages, unexplained = found[Page], [host for host in _asked_by_scripts(store) if host in blocked]
    # A running crawl starts deleting as soon as it sees the list.
    store.write([*report(pages, BLOCKED), *map(Blocked, blocked.names)])
    borrowers = list(_borrowers(store, blocked, unexplained))
    for keys in batched(borrowers, 2000):
        again = Update(UrlRecord, {"key": keys}, {**_UNVISITED, "outcome": Outcome.QUEUED, "reason": BORROWED})
        store.write([*report(keys, BORROWED), again, *_forgetting(store, keys)])
    for keys in batched(set().union(*found.values()), 2000):
        store.write(_forgetting(store, keys))
    purge(store, blocked)
    # A host's own sitemap or feed goes as its category pages do. Lines of other lists are not its words.
    for source in store.find(SiteList, {}):
        if source.is_remote and split(source.location).host in blocked:
            forget_list(store, source)
    origins = [origin for (origin,) in store.tally(RulesFile, {}, ("origin",)) if split(origin).host in blocked]
    # A category page's position holds the words of the page that led to it, which will queue it again if unblocked.
    places = store.find(UrlRecord, {"via": ("subcategory", "next page")})
    below = [record.key for record in places if record.found_on and split(record.found_on).host in blocked]
    store.write(
        [Delete(RulesFile, {"origin": origins}), *(Delete(UrlRecord, {"key": k}) for k in batched(below, 2000))]
    )
    return len(pages) + len(borrowers)


def unblock(store: Store, names: Iterable[str]) -> None:
    store.write([Delete(Blocked, {"key": list(names)})])
    (blocked := BlockList()).reload(store)
    origins = [origin for (origin,) in store.tally(UrlRecord, {"outcome": Outcome.BLOCKED}, ("origin",))]
    freed = {"outcome": Outcome.BLOCKED, "origin": [each for each in origins if split(each).host not in blocked]}
    # A spider's own request is for that spider to make again.
    store.write(
        [
            Delete(UrlRecord, {**freed, "via": "request"}),
            Update(UrlRecord, freed, {"outcome": Outcome.QUEUED, "reason": ""}),
        ]
    )


def purge(store: Store, blocked: BlockList) -> None:
    """URL records are marked last, so that running it again finishes a purge that was cut short."""
    for outcome, origin in store.tally(UrlRecord, {}, ("outcome", "origin")) if blocked.names else ():
        if outcome in (Outcome.BLOCKED, Outcome.SKIPPED) or split(origin).host not in blocked:
            continue
        where = {"outcome": outcome, "origin": origin}
        for keys in batched((record.key for record in store.find(UrlRecord, where)), 2000):
            if outcome == Outcome.READ:
                store.write([*_forgetting(store, keys), Delete(Listing, {"found_on": keys})])
            elif store.has(RawResponse, {"key": keys}):
                store.write(_forgetting(store, keys))
        store.write([
            Delete(RulesFile, {"origin": origin}),
            Delete(Outage, {"key": origin}),
            Update(UrlRecord, where, {**_UNVISITED, "outcome": Outcome.BLOCKED, "reason": BLOCKED}),
        ])  # fmt: skip


def erase_blocked(store: Store) -> None:
    """Rid the store's file of what has been purged. It keeps other writers waiting meanwhile."""
    if _UNERASED.read(store):
        store.erase_deleted()
        store.write([Delete(Note, {"key": _UNERASED.key})])


def _forgetting(store: Store, keys: list[str]) -> list[Change]:
    """The model and the search index hold the pages' words too. Both can be made again."""
    delete_trained_model(store)
    return [
        _UNERASED.row(True),
        *corpus_changed(),
        Delete(Note, {"key": "search_index"}),
        *(Delete(table, {}) for table in SEARCH_TABLES),
        Delete(StandingsPart, {}),
        *deletions(keys),
        Delete(Departure, {"key": keys}),
        Delete(CategoryResponse, {"key": keys}),
    ]


def _keys_on(store: Store, table: type[Row], blocked: BlockList) -> list[str]:
    return [key for (key,) in store.tally(table, {}, ("key",)) if "://" in key and split(key).host in blocked]


def _asked_by_scripts(store: Store) -> set[str]:
    """A crawl has little other cause to ask for the rules of a host on which it knows no URL."""
    asked, visited = ({origin for (origin,) in store.tally(table, {}, ("origin",))} for table in (RulesFile, UrlRecord))
    return {split(origin).host for origin in asked - visited}


def _borrowers(store: Store, blocked: BlockList, unexplained: list[str]) -> Iterator[str]:
    """Other hosts' pages whose scripts may have loaded text from a blocked one."""
    for responses in store.batches(RawResponse):
        for each in responses:
            if split(each.key).host not in blocked and any(host in blocked for host in sources_of(each, unexplained)):
                yield each.key
