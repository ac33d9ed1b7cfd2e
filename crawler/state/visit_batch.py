"""Turn a batch of visits, and of messages from other shards, into changes to the store."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from crawler.directory.reading import Reading
from crawler.freshness.category_links import drastic_loss, first_address, links_of
from crawler.freshness.comparing import Text
from crawler.freshness.history import event
from crawler.freshness.holding import HELD
from crawler.freshness.revisit_policy import RevisitPolicy, as_answered
from crawler.frontier import candidates, details
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.messages import BackFromDetour, Candidates, DirectoryOrigin, Message, Verdicts, message_to
from crawler.frontier.priorities import next_sequence
from crawler.frontier.shards import Shard
from crawler.frontier.update import FrontierUpdate
from crawler.state.visits import Analysed, CategoryRead, Ended, Postponed, Redirected, Unchanged, Visit
from crawler.taxonomy.categories import CategoryBatch
from crawler.taxonomy.directories import DOUBT
from crawler.taxonomy.listings import ListingBatch
from pipelines.category_paths import show_path
from pipelines.corpus.export_records import Record, export_record
from pipelines.db.contract import Change, Row, Store, Update
from pipelines.db.notes import corpus_changed
from pipelines.db.page_rows import in_writing_order, page_rows, row_of
from pipelines.db.tables import (
    CategoryLinks,
    Code,
    Departure,
    Digest,
    Directory,
    Listing,
    Outcome,
    Page,
    Prediction,
    RawResponse,
    ShardMessage,
    UrlRecord,
)
from pipelines.labels.page_labels import labels_of
from pipelines.net.urls import split, url_key
from pipelines.records import FetchedPage, LabelledPage
from pipelines.text.content import Content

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
        self.update, self.listings = FrontierUpdate(store, rules, shard), ListingBatch(store)
        self._run = run
        self.update.load(keys := [visit.record.key for visit in visits])
        self._categories = CategoryBatch(store, self.update, rules)
        self._revisits = RevisitPolicy(store, rules.options, run, keys)
        self._candidates: list[UrlRecord] = []
        self._stored: dict[str, tuple[Page, Prediction]] = {}
        self._page_rows: list[Row] = []
        self._repeats: list[FetchedPage] = []
        self._moved: list[str] = []
        self._news: list[ShardMessage] = []

    def apply(self, record: UrlRecord, visit: Visit) -> None:
        home_before = self.update.chain(record.key, forwards=True)[-1]
        match visit:
            case Analysed(page=page):
                self._page(record, page)
            case CategoryRead(reading=reading, rendering=rendering, status=status):
                reason = "; ".join(
                    filter(None, [DOUBT + "; ".join(reading.doubts) if reading.doubts else "", rendering])
                )
                code = Code.DOUBTFUL if reading.doubts else Code.NONE
                self._category(replace(record, reason=reason, status=status, code=code), reading)
            case Redirected():
                self._redirect(record, visit)
            case Unchanged(again=FetchedPage() as page):
                self._repeats.append(page)
                self.update.end(self._revisits.scheduled(as_answered(record, page, record.fingerprint), False))
            case Unchanged():
                unchanged = replace(record, reason="", status=304, code=Code.NONE)
                self.update.end(self._revisits.scheduled(unchanged, False))
            case Ended(unindexed=Content() as content) if doubt := self._doubt(record, content, ""):
                self.update.end(self._revisits.ended(record, Outcome.FAILED, doubt[0], visit.status, doubt[1]))
            case Ended(outcome=outcome, reason=reason, links=links):
                self.update.end(self._revisits.ended(record, outcome, reason, visit.status, visit.code))
                self._candidates += candidates.for_links(record, links, self._rules)
            case Postponed(reason=reason, tries=tries) if tries and record.attempts + 1 >= tries:
                self.update.end(self._revisits.ended(record, Outcome.FAILED, reason, visit.status))
            case Postponed(reason=reason, tries=tries) if tries:
                said = record if record.revisit else replace(record, reason=reason, status=visit.status, code=Code.NONE)
                self.update.end(replace(said, attempts=record.attempts + 1, sequence=next_sequence()))
        if (after := self.update.get(record.key)) and after.target != record.target:
            self._moved += [record.key, home_before]

    def receive(self, message: Message) -> None:
        match message:
            case Candidates(records=records):
                self._candidates += records
            case Verdicts(records=records):
                self.update.accept(records)
            case BackFromDetour(records=records):
                for each in records:
                    known = self.update.get(each.key)
                    if known and known.outcome == Outcome.REDIRECTED and known.hops < each.hops:
                        self.update.ask_again(known, each.hops)
            case DirectoryOrigin(origin=origin):
                self._rules.directory_origins.add(origin)

    def finish(self) -> list[Change]:
        stored = [record for key in self._stored if (record := self.update.get(key))]
        # A further category's link to a details page must find the end of its redirect.
        self._candidates.sort(key=lambda candidate: not (candidate.category_position and candidate.via == "redirect"))
        self.update.add([*self._candidates, *self.update.onward(stored)])
        for record in self.update.touched():
            if (
                record.category_position
                and record.outcome == Outcome.READ
                and (reading := details.further_listings(record))
            ):
                filed = self.listings.add(self._directories[record.directory], record.key, reading)
                self.update.add(candidates.for_listing(listing, self._rules) for listing in filed.listings)
        listings = self.listings.rows(self._moved, self.update, self._rules.directory_origins)
        late = [
            event(self._run, "added", each.start, f"to {show_path(each.path)}", listing=True)
            for each in self.listings.late
        ]
        renewed = [Update(RawResponse, {"key": page.key}, {"headers": page.headers}) for page in self._repeats]
        renewed += [Update(Page, {"key": page.key}, {"fetched_at": page.fetched_at}) for page in self._repeats]
        changes = [*self._revisits.changes(), *in_writing_order(self._page_rows), *renewed, *late, *listings]
        if self.listings.changes_corpus or self._revisits.corpus_changed:
            # Before, in case the write is cut short; after, in case somebody reads in the middle of it.
            changes = [*corpus_changed(), *changes, *corpus_changed()]
        return [*changes, *self._news, *self.update.rows(), *self._revisits.holds.changes()]

    def exports(self) -> dict[str, Record]:
        labels = labels_of(self._store, {key: page.site for key, (page, _) in self._stored.items()})
        return {
            key: export_record(page, record.depth, labels[key], prediction)
            for key, (page, prediction) in self._stored.items()
            if (record := self.update.get(key))
        }

    def _page(self, record: UrlRecord, page: LabelledPage) -> None:
        rows = page_rows(page)
        digest, text = row_of(rows, Digest), row_of(rows, Page)
        has_changed = self._revisits.has_changed(digest)
        if url := self._refreshes_to(record, page.content, has_changed):
            self._redirect(record, Redirected(record, url, "meta refresh", page.status, Code.META_REFRESH))
            return
        is_new_target = record.via == "redirect" and record.outcome == Outcome.QUEUED
        is_new_address = is_new_target or record.outcome == Outcome.REDIRECTED
        if (has_changed or is_new_address) and (doubt := self._doubt(record, text, digest.junk)):
            self.update.end(self._revisits.ended(record, Outcome.FAILED, doubt[0], page.status, doubt[1]))
            return
        self._stored[record.key] = text, row_of(rows, Prediction)
        record, rows = self._revisits.stored(record, page, rows)
        self.update.end(replace(record, target=self._rules.forward(record.url, page.content)), page.content.links)
        self._page_rows += rows

    def _refreshes_to(self, record: UrlRecord, content: Content, has_changed: bool) -> str:
        """Return the target of a meta refresh that acts as a redirect: on a page that has moved, or a redirector."""
        has_moved = (has_changed and not record.target) or record.code == Code.META_REFRESH
        is_redirector = record.depth == 0 and record.origin in self._rules.directory_origins
        for link in content.links:
            if link.kind == "refresh":
                leaves = is_redirector and split(link.key).origin != record.origin
                if leaves or (has_moved and len(content.main_text) < _LONGEST_FORWARDING):
                    return link.url
        return ""

    def _doubt(self, record: UrlRecord, new: Text, junk: str) -> tuple[str, Code] | None:
        """Compare the new text with the page that the first address of its redirect chain used to lead to."""
        source = first_address(record, self.update.get) if record.outcome == Outcome.QUEUED else record
        departure = None if source is record else self._store.one(Departure, source.key)
        if source is record or (departure and departure.was):
            key = self.update.chain(departure.was if departure else record.key)[-1]
        else:
            key = source.key
        return self._revisits.doubt(source, key, new, junk)

    def _is_believed(self, record: UrlRecord, reading: Reading) -> bool:
        source, holds = first_address(record, self.update.get), self._revisits.holds
        before = self._store.one(CategoryLinks, source.key) if self._directories[record.directory].concluded else None
        loss = drastic_loss(before, reading, may_shift=self._may_shift(record, reading)) if before else ""
        if loss and not holds.believes(source, loss, set().union(*links_of(reading))):
            self.update.end(self._revisits.ended(record, Outcome.FAILED, HELD + loss, record.status, Code.HELD))
            return False
        holds.release(source.key)
        return True

    def _may_shift(self, record: UrlRecord, reading: Reading) -> bool:
        """Whether listings may have moved to another of the category's pages, so that a short page is no loss."""
        if reading.next_pages or candidates.position_of(record).page == 1:
            return bool(reading.next_pages)
        listed = {url_key(each.url) for each in reading.listings}
        return bool(reading.subcategories) or self._store.has(Listing, {"start": listed})

    def _category(self, record: UrlRecord, reading: Reading) -> None:
        if not self._is_believed(record, reading):
            return
        if record.origin not in self._rules.directory_origins:
            self._rules.directory_origins.add(record.origin)
            others = set(range(self._shard.count)) - {self._shard.number}
            self._news += [message_to(number, DirectoryOrigin(record.origin)) for number in others]
        directory = self._directories[record.directory]
        taken = self._rules.exclusions.taken(reading, candidates.position_of(record), directory.under)
        filed = self.listings.add(directory, record.key, taken)
        self._candidates += self._categories.read(details.having_read(record, reading), reading, filed, directory.under)
        self._candidates += [candidates.for_listing(listing, self._rules) for listing in filed.listings]

    def _redirect(self, record: UrlRecord, redirect: Redirected) -> None:
        url, reason, status = redirect.url, redirect.reason, redirect.status
        key, hops = url_key(url), record.hops + 1
        if hops > self._most_redirects:
            reason = f"more than {self._most_redirects} redirects (REDIRECT_MAX_TIMES)"
            self.update.end(self._revisits.ended(record, Outcome.FAILED, reason, status, Code.TOO_MANY_REDIRECTS))
        elif not record.category_position and (refusal := self._rules.refuse_redirect(record.url, url)):
            reason = f"redirects to {url}: {refusal}"
            self.update.end(self._revisits.ended(record, Outcome.DROPPED, reason, status, Code.REFUSED_REDIRECT))
        elif record.category_position and (reading := details.sent_to_site(record, url)):
            self._category(replace(record, reason=f"{reason} to {url}", status=status, code=Code.NONE), reading)
        elif key == record.key:
            # To itself, having set a cookie or added a session id.
            self.update.end(replace(record, url=url, hops=hops))
        else:
            loops = record.key in self.update.chain(key)
            record = replace(record, reason=reason, status=status, code=redirect.code)
            self.update.end(self._revisits.redirected(record, key))
            if loops and (earlier := self.update.get(key)):
                # The detour may have set a cookie, so ask once more; the count of hops ends a true loop.
                self.update.ask_again(earlier, hops)
            else:
                self._candidates.append(candidates.for_redirect(record, url, self._rules))
