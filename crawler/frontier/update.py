"""One batch of changes to the frontier: merge candidate URLs with the stored records, and record outcomes."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from msgspec.structs import replace

from crawler.frontier import candidates, details
from crawler.frontier.budgets import UNADMITTED, Budgets
from crawler.frontier.candidates import FOLLOWED
from crawler.frontier.link_rules import OVER_BUDGET, LinkRules
from crawler.frontier.messages import BackFromDetour, Candidates, Verdicts, messages_of
from crawler.frontier.priorities import CHOSEN, next_sequence, page_priority
from crawler.frontier.shards import UNSHARDED, Shard
from pipelines.db.contract import Store
from pipelines.db.tables import Outcome, PageLinks, ShardMessage, UrlRecord
from pipelines.text.content import Link


class FrontierUpdate:
    """Reads any record, but writes only this shard's. A change to another shard's is sent to it as a message."""

    def __init__(self, store: Store, rules: LinkRules, shard: Shard = UNSHARDED) -> None:
        self._store, self._rules, self._shard = store, rules, shard
        self._known: dict[str, UrlRecord | None] = {}
        self._changed: dict[str, UrlRecord] = {}
        self._ended: set[str] = set()
        self._links: dict[str, Sequence[Link]] = {}
        self._budgets = Budgets(store, rules.options.pages_per_listing, shard)
        self._messages: list[ShardMessage] = []
        self.newly_queued = 0
        """The growth of the queue; negative where it shrank."""

    def load(self, keys: Iterable[str]) -> None:
        missing = {key for key in keys if key not in self._known}
        self._known |= dict.fromkeys(missing) | self._store.get(UrlRecord, missing)

    def get(self, key: str) -> UrlRecord | None:
        self.load([key])
        return self._known[key]

    def chain(self, key: str, *, forwards: bool = False) -> list[str]:
        """Return the key and those that it redirects through, as far as is known."""
        keys = [key]
        while (record := self.get(keys[-1])) and record.target and record.target not in keys:
            if record.outcome != Outcome.REDIRECTED and not forwards:
                break
            keys.append(record.target)
        return keys

    def ends(self, key: str) -> tuple[str, str]:
        """Return the end of the key's redirects, and the end when pages that only forward are followed too."""
        return self.chain(key)[-1], self.chain(key, forwards=True)[-1]

    def put(self, record: UrlRecord) -> None:
        self._changed.pop(record.key, None)
        self._changed[record.key] = record
        self._set(record)

    def end(self, record: UrlRecord, links: Sequence[Link] | None = None) -> None:
        """Record the outcome of a visit, with the page's links if it has new ones."""
        if links is not None:
            self._links[record.key] = links
        if record.priority == CHOSEN and not record.is_pending:
            record = replace(record, priority=page_priority(record.depth, record.own, record.boost))
        self._ended.add(record.key)
        self._set(record)

    def add(self, proposed: Iterable[UrlRecord]) -> None:
        """Store the candidates that are new or better. A page whose depth improves has its links added again."""
        while pending := self._own_part(proposed):
            self.load(each.key for each in pending)
            self._budgets.load({each.listing for each in pending if each.via in FOLLOWED})
            proposed = self.onward([gained for each in pending if (gained := self._merge(each))])

    def onward(self, records: Sequence[UrlRecord]) -> Iterator[UrlRecord]:
        """Yield candidates for the links and redirects of visited pages, at those pages' present depth."""
        stored = [record for record in records if record.outcome == Outcome.STORED]
        for key, row in self._store.get(PageLinks, {record.key for record in stored} - self._links.keys()).items():
            self._links[key] = [link.unpack() for link in row.links]
        for record in stored:
            yield from candidates.for_links(record, self._links.get(record.key, ()), self._rules)
        for record in records:
            if record.outcome != Outcome.REDIRECTED or record.category_position:
                continue
            if target := self.get(record.target):
                yield candidates.for_redirect(record, target.url, self._rules)
            elif not self._shard.owns(record.target):  # The message with the target has not been delivered yet.
                yield candidates.for_redirect(record, record.target, self._rules)

    def release(self, listings: Collection[str], only_own_pages_of: Collection[str]) -> None:
        """Queue waiting URLs while their listings' budgets last, and skip the others."""
        # Budgets first: a record that is read before them may be charged in between.
        self._budgets.load(set(listings))
        ours = list(filter(self._budgets.may_spend, listings))
        waiting = self._store.find(UrlRecord, {"listing": ours, "outcome": Outcome.WAITING}) if ours else []
        verdicts = [
            self._charged(replace(record, outcome=Outcome.QUEUED))
            for record in sorted(waiting, key=lambda record: (not record.own, record.depth, record.sequence))
            if record.own or record.listing not in only_own_pages_of
        ]
        remote = []
        for verdict in verdicts:
            if self._shard.owns(verdict.origin):
                self.put(verdict)
            else:
                remote.append((verdict, True))
        self._messages += messages_of(self._shard, Verdicts, remote)

    def accept(self, verdicts: Sequence[UrlRecord]) -> None:
        """Apply another shard's `release`, except to records that have changed since."""
        self.load(verdict.key for verdict in verdicts)
        for verdict in verdicts:
            known = self._known[verdict.key]
            if known and known.outcome == Outcome.WAITING and known.listing == verdict.listing:
                self.put(replace(known, outcome=verdict.outcome, reason=verdict.reason, code=verdict.code))

    def ask_again(self, earlier: UrlRecord, hops: int) -> None:
        """Queue a URL that a chain of redirects has led back to."""
        if self._shard.owns(earlier.origin):
            self.put(replace(earlier, outcome=Outcome.QUEUED, revisit=False, target="", hops=hops))
        else:
            self._messages += messages_of(self._shard, BackFromDetour, [(replace(earlier, hops=hops), True)])

    def rows(self) -> list[ShardMessage | UrlRecord]:
        """Return the rows to write: effects before causes and outcomes last, so that a kill only repeats work."""
        changed = [
            replace(record, revisit=record.outcome != Outcome.QUEUED, fingerprint="") if key in self._ended else record
            for key, record in reversed(self._changed.items())
        ]
        return [*self._messages, *changed, *(record for key in self._ended if (record := self._known[key]))]

    def touched(self) -> list[UrlRecord]:
        return [record for key in self._changed.keys() | self._ended if (record := self._known[key])]

    def _own_part(self, proposed: Iterable[UrlRecord]) -> list[UrlRecord]:
        """Send URLs that belong to other shards to their owners, and return this shard's."""
        own, remote = [], []
        for candidate in proposed:
            if self._shard.owns(candidate.origin):
                own.append(candidate)
            else:
                remote.append(
                    (
                        candidate,
                        not candidate.category_position and (candidate.via == "redirect" or _is_own_link(candidate)),
                    )
                )
        self._messages += messages_of(self._shard, Candidates, remote)
        return own

    def _set(self, record: UrlRecord) -> None:
        before, self._known[record.key] = self._known.get(record.key), record
        self.newly_queued += record.is_pending - bool(before and before.is_pending)

    def _merge(self, candidate: UrlRecord) -> UrlRecord | None:
        """Merge one candidate with the stored record. Returns the record if its links must be added again."""
        known = self._known[candidate.key]
        if candidate.category_position:
            self._merge_category(known, candidate)
        elif candidate.is_focused:
            self._merge_focused(known, candidate)
        elif known is None or (known.via == "request" and known.outcome != Outcome.STORED):
            self.put(self._admitted(replace(candidate, sequence=next_sequence())))
        elif known.category_position or candidate.outcome == Outcome.SKIPPED:
            pass
        elif known.is_focused and known.outcome != Outcome.SKIPPED:
            if self._admitted(candidate).outcome != Outcome.SKIPPED:
                self.put(adopted := _adopted(known, candidate))
                return adopted
        elif known.outcome == Outcome.WAITING and known.own and candidate.via in FOLLOWED:
            if candidate.depth < known.depth:
                self.put(_improved(known, replace(candidate, own=False)))
        elif known.outcome in UNADMITTED or _may_reach_further(known, candidate):
            depth = min(known.depth, candidate.depth)
            record = self._admitted(
                replace(
                    candidate,
                    depth=depth,
                    priority=page_priority(depth, candidate.own, candidate.boost),
                    sequence=next_sequence(),
                )
            )
            is_nearer_the_queue = known.outcome == Outcome.SKIPPED or record.own
            if record.outcome == Outcome.QUEUED or (record.outcome == Outcome.WAITING and is_nearer_the_queue):
                self.put(record)
            elif depth < known.depth:
                self.put(replace(known, depth=depth, priority=page_priority(depth, known.own, known.boost)))
        elif candidate.depth < known.depth or (candidate.own and not known.own):
            self.put(improved := _improved(known, candidate))
            return improved
        elif known.outcome == Outcome.QUEUED and candidate.boost > known.boost:
            self.put(_improved(known, replace(candidate, own=False)))
        return None

    def _merge_focused(self, known: UrlRecord | None, candidate: UrlRecord) -> None:
        """A URL that the ordinary crawl would fetch is only brought forward."""
        if known is None or (known.outcome == Outcome.SKIPPED and candidates.may_choose(known)):
            self.put(replace(candidate, sequence=next_sequence()))
        elif candidates.may_choose(known) and candidate.via in FOLLOWED:
            self.put(replace(known, outcome=Outcome.QUEUED, priority=CHOSEN))

    def _merge_category(self, known: UrlRecord | None, candidate: UrlRecord) -> None:
        if known is None or (candidate.outcome == Outcome.QUEUED and _yields_to_category(known, candidate)):
            self.put(
                replace(
                    details.merged(candidate, known) if known and known.category_position else candidate,
                    sequence=next_sequence(),
                )
            )
            return
        end = self.get(self.chain(known.key)[-1])
        if (
            end
            and end.category_position
            and self._shard.owns(end.origin)
            and (merged := details.merged(end, candidate)) != end
        ):
            self.put(merged)

    def _admitted(self, candidate: UrlRecord) -> UrlRecord:
        if candidate.outcome == Outcome.SKIPPED or candidate.via not in FOLLOWED:
            return candidate
        if not self._budgets.has_room(candidate.listing):
            return candidates.judged(candidate, OVER_BUDGET)
        if candidate.own and self._budgets.may_spend(candidate.listing):
            return self._charged(candidate)
        if candidate.own:
            self._budgets.promise(candidate.listing)
        return replace(candidate, outcome=Outcome.WAITING)

    def _charged(self, record: UrlRecord) -> UrlRecord:
        return record if self._budgets.spend(record.listing) else candidates.judged(record, OVER_BUDGET)


def _is_own_link(candidate: UrlRecord) -> bool:
    return candidate.own and candidate.via in FOLLOWED


def _yields_to_category(known: UrlRecord, candidate: UrlRecord) -> bool:
    if not known.category_position or known.outcome == Outcome.SKIPPED:
        return True
    return known.outcome == Outcome.QUEUED and candidate.priority < known.priority


def _may_reach_further(known: UrlRecord, candidate: UrlRecord) -> bool:
    return known.outcome == Outcome.OUT_OF_BOUNDS and candidate.directory != known.directory


def _adopted(known: UrlRecord, candidate: UrlRecord) -> UrlRecord:
    """A focused crawl's URL that the ordinary crawl has now reached."""
    route = ("depth", "via", "found_on", "listing", "own", "directory", "priority", "boost", "is_focused")
    return replace(known, **{name: getattr(candidate, name) for name in route})


def _improved(known: UrlRecord, candidate: UrlRecord) -> UrlRecord:
    if candidate.depth < known.depth:
        known = replace(known, depth=candidate.depth, via=candidate.via, found_on=candidate.found_on)
    if candidate.own:
        known = replace(known, own=True, listing=candidate.listing, directory=candidate.directory)
    boost = max(known.boost, candidate.boost)
    return replace(known, boost=boost, priority=page_priority(known.depth, known.own, boost))
