"""The lists of sites in a store: adding one, and putting a new reading of it in place of the last."""

import os
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from crawler.freshness.history import event
from crawler.freshness.holding import Holds
from crawler.frontier import candidates
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.update import FrontierUpdate
from crawler.taxonomy import directories
from crawler.taxonomy.imported_listings import ListingImport
from pipelines.category_paths import show_path
from pipelines.db.contract import Change, Delete, Store, Where
from pipelines.db.notes import corpus_changed
from pipelines.db.site_lists import asked_of, delete_entries, entries_of, forget_list, name_of, without_queries
from pipelines.db.tables import Code, EventKind, ListEntry, Listing, ListingSource, Outcome, SiteList, UrlRecord
from pipelines.formats.incoming import IncomingListing
from pipelines.formats.site_lists.records import Entry, SheetChoices
from pipelines.labels.page_labels import listing_key
from pipelines.net.urls import resolve, url_key
from pipelines.workers.parallel import batched

_BATCH, _SAMPLED, _FEW = 2000, 1000, 2


def enrol(store: Store, typed: str, given: Mapping[str, Any], under: CategoryPath | None, contact: str) -> None:
    """Make sure that the list is in the store, and that the next run reads it.

    `given` holds fields of `SheetChoices`. The others stay as they were, as does `under` if it is None.
    """
    lists = store.find(SiteList, {}, ("key",))
    try:
        location = directories.start_url(typed) if "://" in typed else _resolved(typed)
        if not (source := next((each for each in lists if _resolved(each.location) == location), None)):
            number = int(lists[-1].key.partition(":")[2]) + 1 if lists else 1
            reach = directories.start_reach(location, contact) if "://" in typed else 0
            source = SiteList(f"list:{number:06}", location, reach)
    except ShiwakeError as error:
        raise ShiwakeError(without_queries(str(error))) from None
    choices, under = SheetChoices(*source.choices)._replace(**given), source.under if under is None else under
    store.write([asked_of(source).row((choices, under)), replace(source, is_asked_for=True)])


def forget(store: Store, typed: str) -> SiteList:
    """Remove the list at this path or URL, or else the only one of this name. Stored pages stay."""
    lists, location = store.find(SiteList, {}, ("key",)), resolve(typed) or _resolved(typed)
    found = [each for each in lists if _resolved(each.location) == location]
    found = found or [each for each in lists if name_of(each) == typed]
    if len(found) != 1:
        known = ", ".join(name_of(each) if each.is_remote else each.location for each in found or lists) or "none"
        fault = (
            "several lists are called {}; give the whole path or URL" if found else "there is no list {}; the store has"
        )
        raise ShiwakeError(f"{fault.format(without_queries(typed))}: {known}")
    (source,) = found
    # First, while its entries still say which URLs are its own.
    for entries in entries_of(store, f"{source.key}:"):
        _unqueue(store, {each.start for each in entries if each.start}, f"{source.key}:", source.key)
    forget_list(store, source)
    return source


def _resolved(location: str) -> str:
    """One spelling for all paths to a file."""
    if location == "-" or "://" in location:
        return location
    path = Path(location).expanduser()
    # A pipe, such as the shell's `<(...)`, resolves to nothing that can be opened.
    return str(path.absolute()) if path.exists() and not path.is_file() else os.path.realpath(path)


def _unqueue(store: Store, starts: set[str], readings: str, directory: str = "") -> None:
    """Drop what is queued for these addresses, unless others than `readings`, a prefix, and `directory` list them."""
    entries = store.tally(ListEntry, {"start": starts}, ("start", "reading"))
    listings = store.tally(Listing, {"start": starts}, ("start", "directory"))
    starts = starts - {start for start, reading in entries if not reading.startswith(readings)}
    starts -= {start for start, owner in listings if not directory or owner != directory}
    unwanted: Where = {"listing": starts, "depth": 0}
    # A failed guess would queue the next one again at its re-crawl.
    guesses = Delete(UrlRecord, {**unwanted, "outcome": Outcome.REDIRECTED, "code": Code.NEXT_GUESS})
    store.write([guesses, Delete(UrlRecord, {**unwanted, "outcome": Outcome.QUEUED})])


def queue_entries(store: Store, rules: LinkRules, entries: Sequence[ListEntry]) -> None:
    update, sound = FrontierUpdate(store, rules), [each for each in entries if each.url]
    update.add(candidates.for_entry(each, rules) for each in sound)
    for each in sound:
        # The same address may have been given in full too.
        if each.is_bare and (record := update.get(each.start)) and not record.is_guess:
            update.put(replace(record, is_guess=True))
    store.write(update.rows())


@dataclass
class Differences:
    added: int = 0
    removed: int = 0
    kept: int = 0
    """Entries that the new reading lacks, and that stay."""


class NewReading:
    """Is written beside the last reading, which stays current until `conclude`. Memory holds one batch."""

    def __init__(self, store: Store, rules: LinkRules, source: SiteList, run: int) -> None:
        self._store, self._rules, self._old, self._run = store, rules, source, run
        self.source = replace(source, generation=source.generation + 1)
        self.entries = self.addresses = 0
        self.differences = Differences()
        self._sample: set[int] = set()
        # A killed run may have left either.
        delete_entries(store, replace(source, generation=source.generation - 1).reading)
        self.abandon()

    def add(self, entries: Iterable[Entry]) -> None:
        for batch in batched(entries, _BATCH):
            self._store.write([self._row(each) for each in batch])

    def abandon(self) -> None:
        delete_entries(self._store, self.source.reading)

    def is_confirmed(self, *, at_once: bool) -> bool:
        """A reading that loses most of the entries is held until a later run agrees."""
        holds, location = Holds(self._store, self._run), self.source.location
        lost = 0 if at_once else sum(len({each.start for each in gone} - stay) for gone, stay in self._missing())
        reason = f"it has lost {lost:,} of its {self._old.addresses:,} addresses"
        is_drastic = lost > max(self._old.addresses / 2, _FEW)
        record = UrlRecord(location, name_of(self.source) if self.source.is_remote else location, "", "start")
        if believed := not is_drastic or holds.believes(record, reason, self._sample):
            holds.release(location)
        self._store.write(holds.changes())
        return believed

    def conclude(self, kind: str, *, removes: bool) -> None:
        """Queue the entries and settle those that are missing. The caller then writes `source`, and calls `tidy`."""
        origin = ListingSource(self.source.key, name_of(self.source), kind.partition(",")[0])
        self._store.write([origin])
        for batch in entries_of(self._store, self.source.reading):
            listings = (IncomingListing(each.url, each.path) for each in batch if each.path)
            ListingImport(self._store, self._rules.options).add(origin, listings)
            queue_entries(self._store, self._rules, batch)
            if self._old.generation:
                self._note_added(batch)
        for gone, stay in self._missing():
            # One that is still there, under another category, must not get a second row.
            self._remove([each for each in gone if removes or each.start in stay], stay)
            kept = [] if removes else [each for each in gone if each.start not in stay]
            self._store.write([replace(each, key=self._next_key(), reading=self.source.reading) for each in kept])
            self.differences.kept += len(kept)
        self.source = replace(self.source, addresses=self.addresses + self.differences.kept)

    def tidy(self) -> None:
        delete_entries(self._store, self._old.reading)

    def _row(self, entry: Entry) -> ListEntry:
        path, start = (*self.source.under, *entry.path) if entry.path else (), entry.url and url_key(entry.url)
        self.addresses += bool(start)
        if len(self._sample) < _SAMPLED:
            self._sample.add(zlib.crc32(start.encode()))
        category = listing_key(self.source.key, 0, path) if path else ""
        return ListEntry(
            self._next_key(), self.source.reading, entry.input, entry.url, start, entry.is_bare, path, category,
            entry.cells, entry.fault,
        )  # fmt: skip

    def _next_key(self) -> str:
        self.entries += 1
        return f"{self.source.reading}{self.entries:09}"

    def _filed_in(self, source: SiteList, batch: list[ListEntry]) -> set[tuple[str, str]]:
        starts = {each.start for each in batch if each.start}
        return set(self._store.tally(ListEntry, {"start": starts, "reading": source.reading}, ("start", "category")))

    def _missing(self) -> Iterator[tuple[list[ListEntry], set[str]]]:
        """Old entries that the new reading lacks or files elsewhere, with addresses that it still has."""
        for batch in entries_of(self._store, self._old.reading):
            filed = self._filed_in(self.source, batch)
            if gone := [each for each in batch if each.start and (each.start, each.category) not in filed]:
                yield gone, {start for start, _ in filed}

    def _note_added(self, batch: list[ListEntry]) -> None:
        known = {start for start, _ in self._filed_in(self._old, batch)}
        new = {each.start: each for each in batch if each.start and each.start not in known}
        self.differences.added += len(new)
        self._store.write([self._event("added", each, "to") for each in new.values()])

    def _remove(self, entries: list[ListEntry], stay: set[str]) -> None:
        """As with a directory, pages that have been stored stay, without the label."""
        changes = [self._event("moved" if each.start in stay else "removed", each, "from") for each in entries]
        if listings := [listing_key(each.category, each.start) for each in entries if each.path]:
            changes += [*corpus_changed(), Delete(Listing, {"key": listings})]
        self._store.write(changes)
        starts = {each.start for each in entries} - stay
        self.differences.removed += len(starts)
        _unqueue(self._store, starts, self._old.reading)

    def _event(self, kind: EventKind, entry: ListEntry, way: str) -> Change:
        place = show_path(entry.path) if entry.path else name_of(self.source)
        return event(self._run, kind, entry.start, f"{way} {place}", listing=True)
