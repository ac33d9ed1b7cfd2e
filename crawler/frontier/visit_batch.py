"""What each kind of visit, and each letter about the frontier, changes in the store."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from crawler.directory.reading import Reading
from crawler.freshness.aftermath import REFUSED_REDIRECT, Aftermath
from crawler.freshness.category_links import drastic_loss, first_address, links_of
from crawler.freshness.comparing import Text
from crawler.freshness.history import event
from crawler.freshness.holding import HELD
from crawler.frontier import details, offers
from crawler.frontier.categories import CategoryBatch
from crawler.frontier.claims import Claims
from crawler.frontier.directories import DOUBT
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.listings import ListingBatch
from crawler.frontier.post import BackFromDetour, DirectoryOrigin, Message, Offers, Verdicts, letter
from crawler.frontier.ranks import next_turn
from crawler.frontier.shards import Shard
from crawler.frontier.visits import Analysed, CategoryRead, Ended, Postponed, Redirected, Unchanged, Visit
from pipelines.category_paths import show_path
from pipelines.corpus import Record, export_record
from pipelines.labels import labels_of
from pipelines.page_rows import in_writing_order, page_rows, row_of
from pipelines.records import LabelledPage
from pipelines.stores.contract import Change, Row, Store
from pipelines.stores.notes import corpus_changed
from pipelines.stores.tables import (
    CategoryLinks,
    Departure,
    Digest,
    Directory,
    Entry,
    Letter,
    Listing,
    Outcome,
    Page,
    Prediction,
)
from pipelines.text.content import Content
from pipelines.urls import split, url_key

_REFRESH = "meta refresh"
_LONGEST_FORWARDING = 400


class VisitBatch:
    def __init__(
        self,
        store: Store,
        rules: LinkRules,
        shard: Shard,
        most_redirects: int,
        run: int,
        visits: Sequence[Visit],
        directories: Mapping[str, Directory],
    ) -> None:
        self._store, self._rules, self._shard, self._most_redirects = store, rules, shard, most_redirects
        self._directories = directories
        self.claims, self.listings = Claims(store, rules, shard), ListingBatch(store)
        self._run = run
        self.claims.load(keys := [visit.entry.key for visit in visits])
        self._categories = CategoryBatch(store, self.claims, rules)
        self._aftermath = Aftermath(store, rules.options, run, keys)
        self._offers: list[Entry] = []
        self._stored: dict[str, tuple[Page, Prediction]] = {}
        self._page_rows: list[Row] = []
        self._moved: list[str] = []
        self._news: list[Letter] = []

    def apply(self, entry: Entry, visit: Visit) -> None:
        home_before = self.claims.chain(entry.key, forwards=True)[-1]
        match visit:
            case Analysed(page=page):
                self._page(entry, page)
            case CategoryRead(reading=reading, rendering=rendering):
                reason = "; ".join(
                    filter(None, [DOUBT + "; ".join(reading.doubts) if reading.doubts else "", rendering])
                )
                self._category(replace(entry, reason=reason), reading)
            case Redirected(url=url, reason=reason):
                self._redirect(entry, url, reason)
            case Unchanged():
                self.claims.end(self._aftermath.scheduled(replace(entry, reason=""), False))
            case Ended(unindexed=Content() as content) if doubt := self._doubt(entry, content, ""):
                self.claims.end(self._aftermath.ended(entry, Outcome.FAILED, doubt))
            case Ended(outcome=outcome, reason=reason, links=links):
                self.claims.end(self._aftermath.ended(entry, outcome, reason))
                self._offers += offers.for_links(entry, links, self._rules)
            case Postponed(reason=reason, tries=tries) if tries and entry.attempts + 1 >= tries:
                self.claims.end(self._aftermath.ended(entry, Outcome.FAILED, reason))
            case Postponed(reason=reason, tries=tries) if tries:
                said = entry.reason if entry.revisit else reason
                self.claims.end(replace(entry, reason=said, attempts=entry.attempts + 1, turn=next_turn()))
        if (after := self.claims.get(entry.key)) and after.target != entry.target:
            self._moved += [entry.key, home_before]

    def receive(self, message: Message) -> None:
        match message:
            case Offers(entries=entries):
                self._offers += entries
            case Verdicts(entries=entries):
                self.claims.accept(entries)
            case BackFromDetour(entries=entries):
                for each in entries:
                    known = self.claims.get(each.key)
                    if known and known.outcome == Outcome.REDIRECTED and known.hops < each.hops:
                        self.claims.ask_again(known, each.hops)
            case DirectoryOrigin(origin=origin):
                self._rules.directory_origins.add(origin)

    def finish(self) -> list[Change]:
        stored = [entry for key in self._stored if (entry := self.claims.get(key))]
        # A further category's link to a details page must find the end of its redirect.
        self._offers.sort(key=lambda offer: not (offer.place and offer.via == "redirect"))
        self.claims.offer([*self._offers, *self.claims.onward(stored)])
        for entry in self.claims.touched():
            if entry.place and entry.outcome == Outcome.READ and (reading := details.further_listings(entry)):
                filed = self.listings.add(self._directories[entry.directory], entry.key, reading)
                self.claims.offer(offers.for_listing(listing, self._rules) for listing in filed.listings)
        listings = self.listings.rows(self._moved, self.claims, self._rules.directory_origins)
        late = [
            event(self._run, "added", each.start, f"to {show_path(each.path)}", listing=True)
            for each in self.listings.late
        ]
        changes = [*self._aftermath.changes(), *in_writing_order(self._page_rows), *late, *listings]
        if self.listings.changes_corpus or self._aftermath.corpus_changed:
            # Before, in case the write is cut short; after, in case somebody reads in the middle of it.
            changes = [*corpus_changed(), *changes, *corpus_changed()]
        return [*changes, *self._news, *self.claims.rows(), *self._aftermath.holds.changes()]

    def records(self) -> dict[str, Record]:
        labels = labels_of(self._store, {key: page.site for key, (page, _) in self._stored.items()})
        return {
            key: export_record(page, entry.depth, labels[key], prediction)
            for key, (page, prediction) in self._stored.items()
            if (entry := self.claims.get(key))
        }

    def _page(self, entry: Entry, page: LabelledPage) -> None:
        rows = page_rows(page)
        digest, text = row_of(rows, Digest), row_of(rows, Page)
        has_changed = self._aftermath.has_changed(digest)
        if url := self._refreshes_to(entry, page.content, has_changed):
            self._redirect(entry, url, _REFRESH)
            return
        is_new_target = entry.via == "redirect" and entry.outcome == Outcome.QUEUED
        is_new_address = is_new_target or entry.outcome == Outcome.REDIRECTED
        if (has_changed or is_new_address) and (doubt := self._doubt(entry, text, digest.junk)):
            self.claims.end(self._aftermath.ended(entry, Outcome.FAILED, doubt))
            return
        self._stored[entry.key] = text, row_of(rows, Prediction)
        entry, rows = self._aftermath.stored(entry, page, rows)
        self.claims.end(replace(entry, target=self._rules.forward(entry.url, page.content)), page.content.links)
        self._page_rows += rows

    def _refreshes_to(self, entry: Entry, content: Content, has_changed: bool) -> str:
        """Where a page leads whose refresh stands for a redirect: a stored page that has moved, or a redirector."""
        has_moved = (has_changed and not entry.target) or entry.reason == _REFRESH
        is_redirector = entry.depth == 0 and entry.origin in self._rules.directory_origins
        for link in content.links:
            if link.kind == "refresh":
                leaves = is_redirector and split(link.key).origin != entry.origin
                if leaves or (has_moved and len(content.main_text) < _LONGEST_FORWARDING):
                    return link.url
        return ""

    def _doubt(self, entry: Entry, new: Text, junk: str) -> str:
        """A reading is compared with the page that the address first asked for used to lead to, wherever that is."""
        source = first_address(entry, self.claims.get) if entry.outcome == Outcome.QUEUED else entry
        departure = None if source is entry else self._store.one(Departure, source.key)
        if source is entry or (departure and departure.was):
            key = self.claims.chain(departure.was if departure else entry.key)[-1]
        else:
            key = source.key
        return self._aftermath.doubt(source, key, new, junk)

    def _is_believed(self, entry: Entry, reading: Reading) -> bool:
        source, holds = first_address(entry, self.claims.get), self._aftermath.holds
        before = self._store.one(CategoryLinks, source.key) if self._directories[entry.directory].concluded else None
        loss = drastic_loss(before, reading, may_shift=self._may_shift(entry, reading)) if before else ""
        if loss and not holds.believes(source, loss, set().union(*links_of(reading))):
            self.claims.end(self._aftermath.ended(entry, Outcome.FAILED, HELD + loss))
            return False
        holds.release(source.key)
        return True

    def _may_shift(self, entry: Entry, reading: Reading) -> bool:
        """Whether it is one of a category's several pages. The last may be as short as a notice, but not as strange."""
        if reading.next_pages or offers.place_of(entry).page == 1:
            return bool(reading.next_pages)
        listed = {url_key(each.url) for each in reading.listings}
        return bool(reading.subcategories) or self._store.has(Listing, {"start": listed})

    def _category(self, entry: Entry, reading: Reading) -> None:
        if not self._is_believed(entry, reading):
            return
        if entry.origin not in self._rules.directory_origins:
            self._rules.directory_origins.add(entry.origin)
            others = set(range(self._shard.count)) - {self._shard.number}
            self._news += [letter(number, DirectoryOrigin(entry.origin)) for number in others]
        directory = self._directories[entry.directory]
        taken = self._rules.exclusions.taken(reading, offers.place_of(entry), directory.under)
        filed = self.listings.add(directory, entry.key, taken)
        self._offers += self._categories.read(details.having_read(entry, reading), reading, filed, directory.under)
        self._offers += [offers.for_listing(listing, self._rules) for listing in filed.listings]

    def _redirect(self, entry: Entry, url: str, reason: str) -> None:
        key, hops = url_key(url), entry.hops + 1
        if hops > self._most_redirects:
            reason = f"more than {self._most_redirects} redirects (REDIRECT_MAX_TIMES)"
            self.claims.end(self._aftermath.ended(entry, Outcome.FAILED, reason))
        elif not entry.place and (refusal := self._rules.refuse_redirect(entry.url, url)):
            self.claims.end(self._aftermath.ended(entry, Outcome.DROPPED, f"{REFUSED_REDIRECT}{url}: {refusal}"))
        elif entry.place and (reading := details.sent_to_site(entry, url)):
            self._category(replace(entry, reason=f"{reason} to {url}"), reading)
        elif key == entry.key:
            # To itself, having set a cookie or added a session id.
            self.claims.end(replace(entry, url=url, hops=hops))
        else:
            loops = entry.key in self.claims.chain(key)
            self.claims.end(self._aftermath.redirected(entry, key, reason))
            if loops and (earlier := self.claims.get(key)):
                # The detour may have set a cookie, so ask once more; the count of hops ends a true loop.
                self.claims.ask_again(earlier, hops)
            else:
                self._offers.append(offers.for_redirect(entry, url, self._rules))
