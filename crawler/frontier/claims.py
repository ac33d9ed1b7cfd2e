"""One batch of changes to the frontier: which offers win, and what follows from them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from crawler.frontier import offers
from crawler.frontier.link_rules import OVER_BUDGET, LinkRules
from crawler.frontier.ranks import next_turn, page_rank
from pipelines.stores.contract import Store
from pipelines.stores.tables import Entry, Outcome, PageLinks
from pipelines.text.content import Link

_UNADMITTED = (Outcome.SKIPPED, Outcome.WAITING)
# What cost a request, or will. A redirect hands its share on to its target.
_FREE = (*_UNADMITTED, Outcome.REDIRECTED, Outcome.DISALLOWED, Outcome.BLOCKED, Outcome.OUT_OF_BOUNDS)
_SPENDING = tuple(each for each in Outcome if each not in _FREE)
_FOLLOWED = ("anchor", "frame", "refresh")


class Claims:
    def __init__(self, store: Store, rules: LinkRules) -> None:
        self._store, self._rules = store, rules
        self._known: dict[str, Entry | None] = {}
        self._changed: dict[str, Entry] = {}
        self._ended: set[str] = set()
        self._links: dict[str, Sequence[Link]] = {}
        self._spent: Counter[str] = Counter()
        self.newly_queued = 0
        """The growth of the queue; negative where it shrank."""

    def load(self, keys: Iterable[str]) -> None:
        missing = set(keys) - self._known.keys()
        self._known |= dict.fromkeys(missing) | self._store.get(Entry, missing)

    def get(self, key: str) -> Entry | None:
        self.load([key])
        return self._known[key]

    def chain(self, key: str, *, forwards: bool = False) -> list[str]:
        """The key and those that it redirects through, as far as is known."""
        keys = [key]
        while (entry := self.get(keys[-1])) and entry.target and entry.target not in keys:
            if entry.outcome != Outcome.REDIRECTED and not forwards:
                break
            keys.append(entry.target)
        return keys

    def put(self, entry: Entry) -> None:
        self._changed.pop(entry.key, None)
        self._changed[entry.key] = entry
        self._set(entry)

    def end(self, entry: Entry, links: Sequence[Link] | None = None) -> None:
        """Record the outcome of a visit, with the page's links if it has new ones."""
        if links is not None:
            self._links[entry.key] = links
        self._ended.add(entry.key)
        self._set(entry)

    def offer(self, proposed: Iterable[Entry]) -> None:
        """Take the offers that beat what is known, and pass each gain on to the pages beyond."""
        while pending := list(proposed):
            self.load(each.key for each in pending)
            self._load_budgets({each.listing for each in pending if each.via in _FOLLOWED})
            proposed = self.onward([gained for each in pending if (gained := self._weigh(each))])

    def onward(self, entries: Sequence[Entry]) -> Iterator[Entry]:
        """The offers that visited pages make at their present depth."""
        stored = [entry for entry in entries if entry.outcome == Outcome.STORED]
        for key, row in self._store.get(PageLinks, {entry.key for entry in stored} - self._links.keys()).items():
            self._links[key] = [link.unpack() for link in row.links]
        for entry in stored:
            yield from offers.for_links(entry, self._links.get(entry.key, ()), self._rules)
        for entry in entries:
            if entry.outcome == Outcome.REDIRECTED and not entry.place and (target := self.get(entry.target)):
                yield offers.for_redirect(entry, target.url, self._rules)

    def release(self, waiting: Sequence[Entry]) -> None:
        """Give links to other sites what their listings' own sites have left of the budget."""
        self._load_budgets({entry.listing for entry in waiting})
        for entry in sorted(waiting, key=lambda entry: (entry.depth, entry.turn)):
            self.put(self._charged(replace(entry, outcome=Outcome.QUEUED)))

    def rows(self) -> list[Entry]:
        """Effects before their causes and outcomes last, so that a write cut short only repeats work."""
        changed = [
            replace(entry, revisit=entry.outcome != Outcome.QUEUED) if key in self._ended else entry
            for key, entry in reversed(self._changed.items())
        ]
        return [*changed, *(entry for key in self._ended if (entry := self._known[key]))]

    def touched(self) -> list[Entry]:
        return [entry for key in self._changed.keys() | self._ended if (entry := self._known[key])]

    def _set(self, entry: Entry) -> None:
        before, self._known[entry.key] = self._known.get(entry.key), entry
        self.newly_queued += entry.is_pending - bool(before and before.is_pending)

    def _weigh(self, offer: Entry) -> Entry | None:
        """Apply one offer. The result is an entry whose gain must be passed on, if any."""
        known = self._known[offer.key]
        if offer.place:
            if known is None or (offer.outcome == Outcome.QUEUED and _yields_to_category(known, offer)):
                self.put(replace(offer, turn=next_turn()))
        elif known is None:
            self.put(self._admitted(replace(offer, turn=next_turn())))
        elif known.place or offer.outcome == Outcome.SKIPPED:
            pass
        elif known.outcome in _UNADMITTED or _may_reach_further(known, offer):
            depth = min(known.depth, offer.depth)
            entry = self._admitted(replace(offer, depth=depth, rank=page_rank(depth, offer.own), turn=next_turn()))
            if entry.outcome == Outcome.QUEUED or (
                entry.outcome == Outcome.WAITING and known.outcome == Outcome.SKIPPED
            ):
                self.put(entry)
            elif depth < known.depth:
                self.put(replace(known, depth=depth, rank=page_rank(depth, known.own)))
        elif offer.depth < known.depth or (offer.own and not known.own):
            self.put(improved := _improved(known, offer))
            return improved
        return None

    def _admitted(self, offer: Entry) -> Entry:
        if offer.outcome == Outcome.SKIPPED or offer.via not in _FOLLOWED:
            return offer
        if offer.own or not self._has_room(offer.listing):
            return self._charged(offer)
        return replace(offer, outcome=Outcome.WAITING)

    def _charged(self, entry: Entry) -> Entry:
        if not self._has_room(entry.listing):
            return offers.judged(entry, OVER_BUDGET)
        self._spent[entry.listing] += 1
        return entry

    def _has_room(self, listing: str) -> bool:
        return self._spent[listing] < self._rules.options.pages_per_listing

    def _load_budgets(self, listings: set[str]) -> None:
        if missing := listings - self._spent.keys():
            spent = self._store.tally(Entry, {"listing": missing, "outcome": _SPENDING}, ("listing",))
            self._spent.update({listing: spent.get((listing,), 0) for listing in missing})


def _yields_to_category(known: Entry, offer: Entry) -> bool:
    if not known.place or known.outcome == Outcome.SKIPPED:
        return True
    return known.outcome == Outcome.QUEUED and offer.rank < known.rank


def _may_reach_further(known: Entry, offer: Entry) -> bool:
    return known.outcome == Outcome.OUT_OF_BOUNDS and offer.directory != known.directory


def _improved(known: Entry, offer: Entry) -> Entry:
    if offer.depth < known.depth:
        known = replace(known, depth=offer.depth, via=offer.via, found_on=offer.found_on)
    if offer.own:
        known = replace(known, own=True, listing=offer.listing, directory=offer.directory)
    return replace(known, rank=page_rank(known.depth, known.own))
