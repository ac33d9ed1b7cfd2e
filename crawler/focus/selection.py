"""Chooses a few links at a time, so that each choice profits from the pages before it. Runs on the store's thread."""

import time
from collections import Counter

from msgspec.structs import replace

from crawler.focus.link_pool import LinkPool
from crawler.focus.progress import PROGRESS, Progress
from crawler.focus.relevance import Relevance
from crawler.frontier import candidates
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.update import FrontierUpdate
from crawler.state.batch_writer import BatchResult
from pipelines.db.block_list import BlockList
from pipelines.db.contract import Delete, Store
from pipelines.db.tables import Digest, Note, Outcome, UrlRecord
from pipelines.net.urls import split

_BEST_PAGES, _OTHER_PAGES, _PAGES_AT_ONCE = 1500, 500, 100
_LEAST_WINDOW, _MOST_CONSIDERED, _AT_ONE_ORIGIN = 8, 500, 2
_SLOW_SECONDS = 2.0


class Selection:
    def __init__(self, store: Store, rules: LinkRules, blocked: BlockList, progress: Progress) -> None:
        self._store, self._rules, self._blocked = store, rules, blocked
        self._relevance, self._pool = Relevance(store, rules.options, progress.category), LinkPool(store, rules)
        self.progress = progress
        self.is_over = False
        self._unrated = store.batches(Digest, _PAGES_AT_ONCE)
        self._unread: dict[str, float] = {}
        self._to_read: list[str] | None = None
        self._under_way = dict.fromkeys(progress.under_way, 0.0)
        taken = store.tally(UrlRecord, {"is_focused": True}, ("origin", "outcome"))
        self._taken = Counter[str]()
        for (origin, outcome), count in taken.items():
            self._taken[origin] += count * (outcome != Outcome.SKIPPED)

    def prepare(self) -> bool:
        """Do a short part of rating the stored pages and reading the best. Says whether there is more to do."""
        if rows := next(self._unrated, None):
            self._unread |= self._relevance.of([row.key for row in rows if row.key not in self._under_way])
        elif self._to_read is None or (not self._to_read and not self._pool and self._unread):
            # The others show which links and words are common everywhere.
            ranked = sorted(self._unread, key=self._unread.__getitem__, reverse=True)
            others = ranked[_BEST_PAGES:]
            self._to_read = ranked[:_BEST_PAGES] + others[:: len(others) // _OTHER_PAGES + 1]
        elif self._to_read:
            keys, self._to_read = self._to_read[:_PAGES_AT_ONCE], self._to_read[_PAGES_AT_ONCE:]
            self._pool.read({key: self._unread.pop(key) for key in keys})
        else:
            return False
        return True

    def advance(self, give_up: bool) -> BatchResult:
        """Learn from the links that have been fetched, and queue more. `give_up` drops those that still wait."""
        update = FrontierUpdate(self._store, self._rules)
        if stored := self._settle(update, give_up):
            self._pool.read(self._relevance.of(stored))
        self.progress = replace(self.progress, stored=self.progress.stored + len(stored))
        self._choose(update)
        self.progress = replace(self.progress, under_way=tuple(self._under_way))
        is_spent = not (self._pool or self._unread)
        self.is_over = not self._under_way and (is_spent or self.progress.stored >= self.progress.pages)
        note = Delete(Note, {"key": PROGRESS.key}) if self.is_over else PROGRESS.row(self.progress)
        self._store.write([note, *update.rows()])
        return BatchResult(records=update.touched(), newly_queued=update.newly_queued)

    def _settle(self, update: FrontierUpdate, give_up: bool) -> list[str]:
        """Forget the links that have had their visit, and return the keys of the new pages."""
        update.load(self._under_way)
        stored = []
        for key in list(self._under_way):
            chain = update.chain(key)
            end = update.get(chain[-1])
            is_new = end and (len(chain) == 1 or (end.via, end.found_on) == ("redirect", chain[-2]))
            if end and is_new and end.outcome == Outcome.QUEUED:
                if not give_up:
                    continue
                update.put(candidates.withdrawn(end))
            elif end and is_new and end.outcome == Outcome.STORED:
                stored.append(end.key)
            del self._under_way[key]
        return stored

    def _choose(self, update: FrontierUpdate) -> None:
        now, wanted = time.monotonic(), self.progress.pages - self.progress.stored - len(self._under_way)
        # The more has been learnt, the less one more page changes. A slow host holds up no other.
        room = max(_LEAST_WINDOW, self.progress.stored // 20)
        room -= sum(now - since < _SLOW_SECONDS for since in self._under_way.values())
        busy = Counter(split(key).origin for key in self._under_way)
        # A busy host's link is waited for, rather than replaced by one that would not have been among the best.
        for key in self._pool.best(min(wanted, _MOST_CONSIDERED)) if wanted > 0 and room > 0 else ():
            origin, host, _, _ = split(key)
            if host in self._blocked or self._taken[origin] >= self._rules.options.pages_per_listing:
                self._pool.take(key)
            elif room > 0 and busy[origin] < _AT_ONE_ORIGIN:
                candidate, known = self._pool.take(key), update.get(key)
                if known is None or candidates.may_choose(known):
                    update.add([candidate])
                    self._under_way[key] = now
                    self._taken[origin] += 1
                    busy[origin] += 1
                    room -= 1
