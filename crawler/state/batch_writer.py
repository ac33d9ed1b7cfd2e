"""Writes a batch of visits to the store: each page, then its links, then "done"."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from crawler.freshness.history import last_run
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.messages import Candidates, Message, NothingElseDue, Unblocked, Verdicts, message_to
from crawler.frontier.pending import Queued
from crawler.frontier.shards import Shard
from crawler.frontier.update import FrontierUpdate
from crawler.state.spider_batch import PageYielded, SpiderBatch, SpiderEvent, SpiderResult
from crawler.state.visit_batch import VisitBatch
from crawler.state.visits import Analysed, Ended, Postponed, Unchanged, Visit
from pipelines.corpus.export_records import Record
from pipelines.db.block_list import BLOCKED, BlockList, purge
from pipelines.db.contract import Change, Delete, Store
from pipelines.db.tables import Directory, Event, Held, Outcome, ShardMessage, UrlRecord
from pipelines.net.urls import split
from pipelines.records import LabelledPage
from pipelines.workers.parallel import batched

_LISTINGS_AT_ONCE = 500


@dataclass
class BatchResult:
    finished: list[Queued] = field(default_factory=list)
    """What had been taken from the queue, and is now accounted for."""
    records: list[UrlRecord] = field(default_factory=list)
    """Every record of the frontier's that changed or was visited."""
    requests: SpiderResult = field(default_factory=SpiderResult)
    pages: list[LabelledPage] = field(default_factory=list)
    """Those that were submitted. Each has an export record unless it was not stored."""
    exports: dict[str, Record] = field(default_factory=dict)
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    """What the visits came to, which for a page that is kept is not its outcome. Without those that are held."""
    newly_queued: int = 0
    unchanged: int = 0
    listings: int = 0
    listed_pages: int = 0
    """Stored for the first time, and so new examples."""


class BatchWriter:
    def __init__(self, store: Store, rules: LinkRules, shard: Shard, most_redirects: int) -> None:
        self._store, self._rules, self._shard, self._most_redirects = store, rules, shard, most_redirects
        self.blocked, self._run = BlockList(), last_run(store)
        self._directories = {directory.key: directory for directory in store.find(Directory, {})}

    def write(
        self,
        visits: Sequence[Visit],
        other_changes: Sequence[Change],
        messages: Mapping[str, Message],
        events: Sequence[SpiderEvent] = (),
    ) -> BatchResult:
        self.heed_block_list()
        if not events:
            return self._write_visits(visits, other_changes, messages)
        # First, since a visit's callback may have made some of these requests.
        requests = SpiderBatch(self._store, self._rules.options, self._run, self.blocked, events).write()
        result = self._write_visits(visits, other_changes, messages)
        result.requests, result.exports = requests, requests.exports | result.exports
        result.finished += requests.ended
        result.pages += [each.page for each in events if isinstance(each, PageYielded) and not each.only_labels]
        result.outcomes += requests.outcomes
        result.newly_queued += len(requests.queued) - len(requests.ended)
        result.unchanged += requests.unchanged
        result.listed_pages += requests.listed_pages
        return result

    def _write_visits(
        self, visits: Sequence[Visit], other_changes: Sequence[Change], messages: Mapping[str, Message]
    ) -> BatchResult:
        batch = VisitBatch(
            self._store, self._rules, self._shard, self._most_redirects, self._run, visits, self._directories
        )
        update = batch.update
        for visit in visits:
            # The record may have gained a smaller depth, or become a category, while it was being fetched.
            record = update.get(visit.record.key)
            if record and record.is_pending and bool(record.category_position) == bool(visit.record.category_position):
                blocked = split(record.origin).host in self.blocked
                batch.apply(record, Ended(record, Outcome.BLOCKED, BLOCKED) if blocked else visit)
        received = list(messages.values())
        for message in received:
            batch.receive(message)
        read = [Delete(ShardMessage, {"key": list(messages)})] if messages else []
        changes = batch.finish()
        self._store.write([*other_changes, *changes, *read])

        visited = [record for visit in visits if (record := update.get(visit.record.key))]
        if NothingElseDue() in received:
            released = self.release_all()
        else:
            released = self._release_unblocked(_listings_of(visited, received))
        exports = batch.exports()
        first_visits = [exports.get(visit.record.key) for visit in visits if not visit.record.revisit]
        result = BatchResult(
            finished=[visit.record for visit in visits],
            records=[*visited, *update.touched(), *released.records],
            pages=[visit.page for visit in visits if isinstance(visit, Analysed)],
            exports=exports,
            newly_queued=update.newly_queued + released.newly_queued,
            listings=batch.listings.added,
            listed_pages=sum(export["label_source"] == "listed" for export in first_visits if export),
        )
        self._count(result, visits, visited, changes)
        return result

    def heed_block_list(self) -> None:
        """`shiwake block` may run at any time, and may have missed a batch that was being written."""
        if self.blocked.reload(self._store):
            purge(self._store, self.blocked)

    def release_all(self) -> BatchResult:
        """For when nothing else is due: links to other sites need not wait for a site that is down."""
        waiting = self._store.tally(UrlRecord, {"outcome": Outcome.WAITING}, ("listing",))
        return self._release({listing for (listing,) in waiting if self._shard.owns(listing)}, set())

    def _count(
        self, result: BatchResult, visits: Sequence[Visit], visited: list[UrlRecord], changes: Sequence[Change]
    ) -> None:
        by_key = {visit.record.key: visit for visit in visits}
        held = {change.key for change in changes if isinstance(change, Held) and change.run == self._run}
        new = {change.url for change in changes if isinstance(change, Event) and change.kind in ("added", "edited")}
        for record in visited:
            if record.key not in held and not record.is_pending:
                outcome = _came_to(by_key[record.key], record, was_stored=record.key in result.exports)
                result.outcomes[outcome] += 1
                result.unchanged += outcome == Outcome.STORED and record.url not in new

    def _release_unblocked(self, listings: Collection[str]) -> BatchResult:
        """A link to another site waits for its listing's own pages, which wait only for the listing's shard."""
        if not listings:
            return BatchResult()
        unfinished = (Outcome.QUEUED, Outcome.WAITING)
        rows = self._store.tally(UrlRecord, {"listing": listings, "outcome": unfinished}, ("listing", "outcome", "own"))
        waiting = {listing for listing, outcome, _ in rows if outcome == Outcome.WAITING}
        own_waiting = {listing for listing, outcome, own in rows if outcome == Outcome.WAITING and own}
        unblocked = own_waiting | (waiting - {listing for listing, _, own in rows if own})
        by_shard = defaultdict(set)
        for listing in unblocked:
            by_shard[self._shard.number_for(listing)].add(listing)
        ours = by_shard.pop(self._shard.number, set())
        if by_shard:
            self._store.write([message_to(number, Unblocked(sorted(theirs))) for number, theirs in by_shard.items()])
        return self._release(ours, own_waiting)

    def _release(self, listings: Collection[str], only_own_pages_of: Collection[str]) -> BatchResult:
        result = BatchResult()
        for some in batched(listings, _LISTINGS_AT_ONCE):
            update = FrontierUpdate(self._store, self._rules, self._shard)
            update.release(some, only_own_pages_of)
            self._store.write(update.rows())
            result.records += update.touched()
            result.newly_queued += update.newly_queued
        return result


def _came_to(visit: Visit, record: UrlRecord, *, was_stored: bool) -> Outcome:
    """A page or a redirect that is kept through a failure keeps its outcome too."""
    if record.outcome not in (Outcome.STORED, Outcome.REDIRECTED):
        return record.outcome
    if isinstance(visit, Ended):
        return visit.outcome
    is_kept = record.outcome == Outcome.STORED and not (was_stored or isinstance(visit, Unchanged))
    return Outcome.FAILED if is_kept or isinstance(visit, Postponed) else record.outcome


def _listings_of(visited: Sequence[UrlRecord], received: Sequence[Message]) -> set[str]:
    """Those for which something may have begun to wait, or need wait no longer."""
    records, named = list(visited), set[str]()
    for message in received:
        if isinstance(message, Unblocked):
            named.update(message.listings)
        elif isinstance(message, Candidates | Verdicts):
            records += message.records
    return named | {record.listing for record in records if not record.category_position}
