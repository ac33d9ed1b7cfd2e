"""After a run: settle each stored page that now redirects, and each that has stopped redirecting."""

import zlib

from msgspec.structs import replace

from crawler.freshness import reviews
from crawler.freshness.comparing import is_same_page
from crawler.freshness.history import event
from crawler.freshness.holding import HELD, Holds
from crawler.freshness.revisit_policy import KEPT, NEW_TOPIC, PASSING_JUNK, are_unrelated
from crawler.freshness.schedule import soon
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.update import FrontierUpdate
from crawler.taxonomy.listings import ListingBatch
from pipelines.db.contract import Change, Delete, Store
from pipelines.db.notes import corpus_changed
from pipelines.db.page_rows import deletions
from pipelines.db.tables import (
    MISSING,
    Code,
    Departure,
    Digest,
    Listing,
    Outcome,
    Page,
    PageLinks,
    PageVector,
    UrlRecord,
)
from pipelines.labels.page_labels import is_front_page
from pipelines.net.sites import user_folder
from pipelines.net.urls import split

_OPT_OUTS = (Outcome.DISALLOWED, Outcome.OPTED_OUT, Outcome.BLOCKED)


def clear_moved(store: Store, rules: LinkRules, run: int) -> None:
    for departure in store.find(Departure, {}):
        move = _Move(store, rules, run, departure)
        changes = move.back_to(departure.back_to) if departure.back_to else []
        store.write([*(changes or move.onward()), Delete(Departure, {"key": departure.key})])


class _Move:
    """Decides what becomes of one stored page, from the chain of redirects that starts at its address."""

    def __init__(self, store: Store, rules: LinkRules, run: int, departure: Departure) -> None:
        self._store, self._rules, self._run = store, rules, run
        self._update, self._holds = FrontierUpdate(store, rules), Holds(store, run)
        self._way = [record for each in self._update.chain(departure.key) if (record := self._update.get(each))]
        self._was = departure.was
        self._page = self._update.chain(departure.was)[-1] if departure.was else departure.key

    def onward(self) -> list[Change]:
        way = self._way
        if not way or way[0].outcome != Outcome.REDIRECTED or not self._store.one(Digest, self._page):
            return []
        old, new = way[0], way[-1]
        if self._ends_in_outage():
            if new.code == Code.HELD:
                return self._stay(new.reason, Code.HELD)
            return self._stay(f"{KEPT}a redirect to {new.url}", Code.KEPT)
        is_same = self._is_same_page(self._page, new.key)
        is_new_address = new.via == "redirect" and new.found_on in {step.key for step in way}
        # A site that is down often sends every visitor to its front page. Nothing would be left of this one.
        if not is_same and not (is_new_address and new.outcome == Outcome.STORED) and new.outcome not in _OPT_OUTS:
            reason = f"it redirects to {new.url}, which does not have its text"
            if not self._holds.believes(old, reason, {zlib.crc32(new.key.encode())}):
                return [*self._stay(HELD + reason, Code.HELD), *self._holds.changes()]
        if self._was:
            # The page that it used to lead to is settled at its own visit.
            self._holds.release(old.key)
            follows = is_same and self._page != new.key
            review = reviews.moved(self._store, self._page, new.key, replaces=False) if follows else ()
            return [*corpus_changed(), *review, *self._holds.changes()]
        changes: list[Change] = [*corpus_changed(), self._event(old, new)]
        vectors = self._store.get(PageVector, (old.key, new.key))
        if len(vectors) == 2 and are_unrelated(vectors[old.key], vectors[new.key]):
            flag = event(self._run, "flagged", new.url, NEW_TOPIC, listed=True)
            changes += [replace(new, topic_changed=True), flag] if old.depth == 0 else []
        elif is_same or (is_new_address and self._is_redesign()):
            has_come_back = old.via == "redirect" and old.found_on == new.key
            changes += reviews.moved(self._store, old.key, new.key, replaces=has_come_back)
        return [*changes, *deletions([old.key])]

    def back_to(self, key: str) -> list[Change]:
        """For a page that is back at its first address: move its review back, and delete the temporary copy."""
        home = self._update.get(key)
        away = next((step for step in reversed(self._way) if step.key != key), None)
        if not home or not away or home.outcome != Outcome.STORED:
            return []
        is_same = self._is_same_page(away.key, key)
        changes = [*reviews.moved(self._store, away.key, key, replaces=True)] if is_same else []
        links = self._store.one(PageLinks, key)
        is_linked = links is not None and any(link.unpack().key == away.key for link in links.links)
        is_wanted = is_linked or away.listing != home.listing or self._store.has(Listing, {"page": away.key})
        if not is_wanted and (is_same or away.via == "redirect") and self._store.one(Digest, away.key):
            changes += [self._event(away, home), *deletions([away.key]), Delete(UrlRecord, {"key": away.key})]
        return [*corpus_changed(), *changes] if changes else []

    def _ends_in_outage(self) -> bool:
        end = self._way[-1]
        # A chain that ends nowhere led through a record that `_stay` has just deleted for another page.
        if end.is_pending or end.outcome == Outcome.REDIRECTED:
            return True
        if end.outcome in (Outcome.FAILED, Outcome.ERROR) and end.status not in MISSING:
            return True
        arrived = self._store.one(Digest, end.key)
        return arrived is not None and arrived.junk in PASSING_JUNK

    def _stay(self, reason: str, code: Code) -> list[Change]:
        old, *onward = self._way
        outcome = Outcome.REDIRECTED if self._was else Outcome.STORED
        kept = replace(old, outcome=outcome, target=self._was, reason=reason, code=code, due=soon(self._rules.options))
        homes = self._update.chain(kept.key, forwards=True)
        self._update.put(kept)
        listings = ListingBatch(self._store).rows(homes, self._update, self._rules.directory_origins)
        # The chain's records are deleted, so that they are fetched again only if the page still leads there.
        keys = {step.key for step in self._way}
        detour = [step.key for step in onward if step.via == "redirect" and step.found_on in keys]
        unwanted = set(detour) - self._store.get(Digest, detour).keys() - set(self._update.chain(kept.key))
        return [*corpus_changed(), *listings, kept, Delete(UrlRecord, {"key": unwanted})]

    def _is_same_page(self, old: str, new: str) -> bool:
        pages = self._store.get(Page, (old, new))
        return len(pages) == 2 and is_same_page(pages[old], pages[new])

    def _is_redesign(self) -> bool:
        """A permanent move to a sound page keeps the review though the wording is new, unless it is to the front."""
        old, new = self._way[0], self._way[-1]
        arrived = self._store.one(Digest, new.key)
        is_permanent = all(step.has_moved_for_good for step in self._way[:-1])
        is_to_the_front = _is_site_front(new.key) and not _is_site_front(old.key)
        return is_permanent and arrived is not None and not arrived.junk and not is_to_the_front

    def _event(self, old: UrlRecord, new: UrlRecord) -> Change:
        return event(self._run, "moved", old.url, f"to {new.url}", listed=old.depth == 0)


def _is_site_front(key: str) -> bool:
    folder, _, name = split(key).path.removeprefix(user_folder(key)).rpartition("/")
    return not folder and is_front_page(key) and (not name or "." in name)
