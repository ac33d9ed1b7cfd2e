"""Before a run: bring the queue into line with this run's settings, so that a trial can grow into a full crawl."""

import msgspec
from msgspec.structs import replace

from crawler.frontier import offers
from crawler.frontier.claims import Claims
from crawler.frontier.link_rules import TOO_DEEP, LinkRules
from crawler.frontier.outages import is_hopeless
from pipelines.clock import now
from pipelines.remembered import LINK_OPTIONS
from pipelines.stores.contract import Delete, Scalar, Store, Update
from pipelines.stores.notes import Fact
from pipelines.stores.tables import Entry, Listing, Outage, Outcome, Rest

_PLAN = Fact("plan", str)


def replan(store: Store, rules: LinkRules) -> None:
    _tidy(store, now() + rules.options.max_interval)
    plan = msgspec.json.encode([getattr(rules.options, name) for name in (*LINK_OPTIONS, "max_listings")]).decode()
    if _PLAN.read(store) != plan:
        _review_queue(store, rules)
        _offer_everything_again(store, rules)
        store.write([_PLAN.row(plan)])


def last_listing_cap(store: Store) -> int:
    plan = _PLAN.read(store)
    return int(msgspec.json.decode(plan)[-1]) if plan else 0


def _tidy(store: Store, retry_at: float) -> None:
    # Whatever went wrong in a pipeline may have been mended since.
    store.write([Update(Entry, {"outcome": Outcome.ERROR}, {"outcome": Outcome.QUEUED, "revisit": False})])
    for outage in filter(is_hopeless, store.find(Outage, {})):
        ending: dict[str, Scalar] = {"outcome": Outcome.FAILED, "reason": f"down for over a week: {outage.reason}"}
        queued = {"outcome": Outcome.QUEUED, "origin": outage.key}
        later = Update(Entry, {**queued, "place": ""}, {"due": retry_at})
        store.write([later, Update(Entry, queued, ending), Delete(Outage, {"key": outage.key})])
    over = [rest.key for rest in store.find(Rest, {"backoffs": 0}) if rest.until < now()]
    store.write([Delete(Rest, {"key": over})])


def _review_queue(store: Store, rules: LinkRules) -> None:
    for entries in store.batches(Entry, 2000):
        store.write([changed for entry in entries if (changed := _reviewed(entry, rules)) != entry])


def _reviewed(entry: Entry, rules: LinkRules) -> Entry:
    if entry.place:
        return replace(entry, outcome=Outcome.QUEUED, reason="") if _was_capped(entry) else entry
    if entry.outcome not in (Outcome.QUEUED, Outcome.WAITING):
        return entry
    return offers.judged(entry, TOO_DEEP if entry.depth > rules.options.depth else rules.refuse_address(entry.url))


def _was_capped(entry: Entry) -> bool:
    """Such a page is asked for once more; the pages after it are held to the new limits."""
    return entry.outcome == Outcome.SKIPPED and "SHIWAKE_MAX_" in entry.reason


def _offer_everything_again(store: Store, rules: LinkRules) -> None:
    for listings in store.batches(Listing, 1000):
        claims = Claims(store, rules)
        claims.offer(offers.for_listing(listing, rules) for listing in listings if listing.directory)
        store.write(claims.rows())
    for depth in range(rules.options.depth + 1):
        for entries in store.batches(Entry, 500):
            claims = Claims(store, rules)
            claims.offer(claims.onward([entry for entry in entries if entry.depth == depth and entry.directory]))
            store.write(claims.rows())
