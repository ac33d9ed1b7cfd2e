"""Hosts whose owners asked to be left out: nothing is fetched from them, and nothing of theirs is kept."""

from collections.abc import Iterable

from classifiers.errors import ShiwakeError
from pipelines.page_rows import deletions
from pipelines.sites import is_ip_address, is_public_suffix
from pipelines.stores.contract import Delete, Store, Update
from pipelines.stores.models import delete_model
from pipelines.stores.notes import corpus_changed
from pipelines.stores.tables import (
    SEARCH_TABLES,
    Blocked,
    CategoryResponse,
    Entry,
    Listing,
    Note,
    Outage,
    Outcome,
    RulesFile,
)
from pipelines.urls import resolve, split

BLOCKED = "its host is on the block list"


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


def host_name(typed: str) -> str:
    """From a host or its address as a person writes it. `www.` goes, since a request means the whole site."""
    typed = typed.strip()
    url = resolve(typed if "://" in typed else f"http://{typed.lstrip('*.')}")
    if not url or not ("." in split(url).host or is_ip_address(split(url).host)):
        raise ShiwakeError(f"{typed!r} is not a host name, such as example.org")
    _, host, path, _ = split(url)
    if is_public_suffix(host.removeprefix("www.")):
        raise ShiwakeError(f"{host} is a suffix that many sites share; name the site itself")
    if path != "/":
        raise ShiwakeError(f"the block list takes whole hosts; for all of this one, give {host}")
    return host.removeprefix("www.") if host.count(".") > 1 else host


def block(store: Store, names: Iterable[str]) -> int:
    """Says how many pages were deleted."""
    store.write(Blocked(name) for name in names)
    (blocked := BlockList()).reload(store)
    return purge(store, blocked)


def unblock(store: Store, names: Iterable[str]) -> None:
    store.write([Delete(Blocked, {"key": list(names)})])
    (blocked := BlockList()).reload(store)
    origins = [origin for (origin,) in store.tally(Entry, {"outcome": Outcome.BLOCKED}, ("origin",))]
    freed = {"outcome": Outcome.BLOCKED, "origin": [each for each in origins if split(each).host not in blocked]}
    store.write([Update(Entry, freed, {"outcome": Outcome.QUEUED, "reason": ""})])


def purge(store: Store, blocked: BlockList) -> int:
    """Entries are marked last, so that running it again finishes a purge that was cut short."""
    if not blocked.names:
        return 0
    deleted = 0
    for outcome, origin in store.tally(Entry, {}, ("outcome", "origin")):
        if outcome in (Outcome.BLOCKED, Outcome.SKIPPED) or split(origin).host not in blocked:
            continue
        where = {"outcome": outcome, "origin": origin}
        keys = [entry.key for entry in store.find(Entry, where)]
        if outcome == Outcome.STORED:
            deleted += len(keys)
            # The model holds the words of the pages that it learnt from.
            delete_model(store)
            store.write([*corpus_changed(), *deletions(keys)])
        if outcome == Outcome.READ:
            found_here = {listing.key for listing in store.find(Listing, {"found_on": keys})}
            delete_model(store)
            store.write(
                [*corpus_changed(), Delete(Listing, {"key": found_here}), Delete(CategoryResponse, {"key": keys})]
            )
        store.write([
            Delete(RulesFile, {"origin": origin}),
            Delete(Outage, {"key": origin}),
            Update(Entry, where, {"outcome": Outcome.BLOCKED, "reason": BLOCKED, "target": "", "revisit": False}),
        ])  # fmt: skip
    if deleted:
        # The search index holds their words too, and is made again when next needed.
        store.write([Delete(Note, {"key": "search_index"}), *(Delete(table, {}) for table in SEARCH_TABLES)])
        store.erase_deleted()
    return deleted
