"""Writes a batch of visits to the store: each page, then its links, then "done"."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from crawler.directory.reading import Reading
from crawler.frontier import offers
from crawler.frontier.categories import CategoryBatch
from crawler.frontier.claims import Claims
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.listings import ListingBatch
from crawler.frontier.ranks import next_turn
from crawler.frontier.visits import Analysed, CategoryRead, Ended, Postponed, Redirected, Visit
from pipelines.block_list import BLOCKED, BlockList, purge
from pipelines.corpus import Record, export_record
from pipelines.labels import labels_of
from pipelines.page_rows import in_writing_order, page_rows
from pipelines.records import LabelledPage
from pipelines.stores.contract import Change, Row, Store
from pipelines.stores.notes import corpus_changed
from pipelines.stores.tables import Directory, Entry, Outcome, Page, Prediction
from pipelines.urls import split, url_key


@dataclass
class Settlement:
    entries: list[Entry] = field(default_factory=list)
    """Every entry that changed, and every one that was visited."""
    newly_queued: int = 0
    visited: list[Entry] = field(default_factory=list)
    records: dict[str, Record] = field(default_factory=dict)
    listings: int = 0


class Ledger:
    def __init__(self, store: Store, rules: LinkRules, most_redirects: int) -> None:
        self._store, self._rules, self._most_redirects = store, rules, most_redirects
        self.blocked = BlockList()
        self._directories = {directory.key: directory for directory in store.find(Directory, {})}

    def settle(self, visits: Sequence[Visit], other_changes: Sequence[Change] = ()) -> Settlement:
        self.heed_block_list()
        batch = _Batch(self._store, self._rules, self._most_redirects)
        claims = batch.claims
        claims.load(visit.entry.key for visit in visits)
        for visit in visits:
            # The entry may have gained a smaller depth, or become a category, while it was being fetched.
            entry = claims.get(visit.entry.key)
            if entry and entry.outcome == Outcome.QUEUED and bool(entry.place) == bool(visit.entry.place):
                blocked = split(entry.origin).host in self.blocked
                batch.apply(entry, Ended(entry, Outcome.BLOCKED, BLOCKED) if blocked else visit, self._directories)
        self._store.write([*other_changes, *batch.finish()])

        visited = [entry for visit in visits if (entry := claims.get(visit.entry.key))]
        released = self._release(self._without_own_work({entry.listing for entry in visited if not entry.place}))
        entries = [*visited, *claims.touched(), *released.entries]
        return Settlement(
            entries, claims.newly_queued + released.newly_queued, visited, batch.records(), len(batch.listings)
        )

    def heed_block_list(self) -> None:
        """`shiwake block` may run at any time, and may have missed a batch that was being written."""
        if self.blocked.reload(self._store):
            purge(self._store, self.blocked)

    def release_all(self) -> Settlement:
        """For when nothing else is due: links to other sites need not wait for a site that is down."""
        return self._release([key for (key,) in self._store.tally(Entry, {"outcome": Outcome.WAITING}, ("listing",))])

    def _without_own_work(self, listings: Collection[str]) -> set[str]:
        unfinished = (Outcome.QUEUED, Outcome.WAITING)
        rows = self._store.tally(Entry, {"listing": listings, "outcome": unfinished}, ("listing", "outcome", "own"))
        waiting = {listing for listing, outcome, _ in rows if outcome == Outcome.WAITING}
        return waiting - {listing for listing, outcome, own in rows if outcome == Outcome.QUEUED and own}

    def _release(self, listings: Collection[str]) -> Settlement:
        if not listings:
            return Settlement()
        claims = Claims(self._store, self._rules)
        claims.release(self._store.find(Entry, {"listing": listings, "outcome": Outcome.WAITING}))
        self._store.write(claims.rows())
        return Settlement(claims.touched(), claims.newly_queued)


class _Batch:
    def __init__(self, store: Store, rules: LinkRules, most_redirects: int) -> None:
        self._store, self._rules, self._most_redirects = store, rules, most_redirects
        self.claims, self.listings = Claims(store, rules), ListingBatch(store)
        self._categories = CategoryBatch(store, self.claims, rules.options)
        self._offers: list[Entry] = []
        self._stored: list[Entry] = []
        self._page_rows: list[Row] = []
        self._moved: list[str] = []

    def apply(self, entry: Entry, visit: Visit, directories: dict[str, Directory]) -> None:
        match visit:
            case Analysed(page=page):
                self._page(entry, page)
            case CategoryRead(reading=reading, rendering=rendering):
                self._category(replace(entry, reason=rendering), reading, directories[entry.directory])
            case Redirected(url=url):
                self._redirect(entry, url)
            case Ended(outcome=outcome, reason=reason, links=links):
                self.claims.end(replace(entry, outcome=outcome, reason=reason))
                self._offers += offers.for_links(entry, links, self._rules)
            case Postponed(reason=reason, tries=tries) if tries:
                entry = replace(entry, reason=reason, attempts=entry.attempts + 1, turn=next_turn())
                self.claims.end(replace(entry, outcome=Outcome.FAILED) if entry.attempts >= tries else entry)

    def finish(self) -> list[Change]:
        self.claims.offer([*self._offers, *self.claims.onward(self._stored)])
        listings = self.listings.rows(self._moved, self.claims, self._rules.directory_origins)
        stale = [*corpus_changed()] if listings or self._stored else []
        return [*stale, *in_writing_order(self._page_rows), *listings, *self.claims.rows()]

    def records(self) -> dict[str, Record]:
        pages = {row.key: row for row in self._page_rows if isinstance(row, Page)}
        predictions = {row.key: row for row in self._page_rows if isinstance(row, Prediction)}
        labels = labels_of(self._store, {key: page.site for key, page in pages.items()})
        return {
            key: export_record(page, entry.depth, labels[key], predictions[key])
            for key, page in pages.items()
            if (entry := self.claims.get(key))
        }

    def _page(self, entry: Entry, page: LabelledPage) -> None:
        if entry.depth == 0 and entry.origin in self._rules.directory_origins:
            # A redirector that shows a "you are leaving" page.
            for link in page.content.links:
                if link.kind == "refresh" and split(link.key).origin != entry.origin:
                    return self._redirect(entry, link.url)
        entry = replace(
            entry, outcome=Outcome.STORED, reason=page.rendering, target=self._rules.forward(entry.url, page.content)
        )
        if entry.target:
            self._moved.append(entry.key)
        self.claims.end(entry, page.content.links)
        self._stored.append(entry)
        self._page_rows += page_rows(page)
        return None

    def _category(self, entry: Entry, reading: Reading, directory: Directory) -> None:
        self._rules.directory_origins.add(entry.origin)
        filed = self.listings.add(directory, entry.key, reading)
        self._offers += self._categories.read(entry, reading, filed)
        self._offers += [offers.for_listing(listing, self._rules) for listing in filed.listings]

    def _redirect(self, entry: Entry, url: str) -> None:
        key, hops = url_key(url), entry.hops + 1
        if hops > self._most_redirects:
            reason = f"more than {self._most_redirects} redirects (REDIRECT_MAX_TIMES)"
            self.claims.end(replace(entry, outcome=Outcome.FAILED, reason=reason))
        elif not entry.place and (refusal := self._rules.refuse_redirect(entry.url, url)):
            self.claims.end(replace(entry, outcome=Outcome.FAILED, reason=f"redirects to {url}: {refusal}"))
        elif key == entry.key:
            # To itself, having set a cookie or added a session id.
            self.claims.end(replace(entry, url=url, hops=hops))
        else:
            loops = entry.key in self.claims.chain(key)
            self.claims.end(replace(entry, outcome=Outcome.REDIRECTED, reason="", target=key))
            self._moved.append(entry.key)
            if loops and (earlier := self.claims.get(key)):
                # The detour may have set a cookie, so ask once more; the count of hops ends a true loop.
                self.claims.put(replace(earlier, outcome=Outcome.QUEUED, target="", hops=hops))
            else:
                self._offers.append(offers.for_redirect(entry, url, self._rules))
