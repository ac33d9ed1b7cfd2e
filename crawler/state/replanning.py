"""Before a run: bring the queue into line with this run's settings, so that a trial can grow into a full crawl."""

import msgspec
from msgspec.structs import replace

from classifiers.documents import CategoryPath
from crawler.fetching.addresses import Reach
from crawler.frontier import candidates
from crawler.frontier.exclusions import EXCLUDED
from crawler.frontier.link_rules import TOO_DEEP, LinkRules
from crawler.frontier.update import FrontierUpdate
from crawler.politeness.circuit_breaker import is_hopeless
from crawler.state.guesses import rewind_guesses
from crawler.taxonomy.site_lists import queue_entries
from pipelines.clock import now
from pipelines.db.block_list import erase_blocked
from pipelines.db.contract import Delete, Scalar, Store, Update, Where
from pipelines.db.notes import Fact
from pipelines.db.site_lists import entries_of
from pipelines.db.tables import Backoff, Code, Directory, Listing, ListingSource, Outage, Outcome, SiteList, UrlRecord
from pipelines.remembered import LINK_OPTIONS
from pipelines.text.content import Link

_PLAN = Fact("plan", str)
_REACH = Fact("last reach", int)
_PLANNED = ("link_policy", *LINK_OPTIONS, "exclude", "adult", "max_listings")


def replan(store: Store, rules: LinkRules, *, patient: bool = False) -> None:
    erase_blocked(store)
    _tidy(store, now() + rules.options.max_interval)
    rewind_guesses(store, rules, patient=patient)
    _follow_reach(store, Reach[rules.options.import_reach.upper()])
    plan = msgspec.json.encode([getattr(rules.options, name) for name in _PLANNED]).decode()
    if _PLAN.read(store) != plan:
        _review_queue(store, rules)
        _skip_excluded_listings(store, rules)
        _add_everything_again(store, rules)
        store.write([_PLAN.row(plan)])


def last_listing_cap(store: Store) -> int:
    plan = _PLAN.read(store)
    return int(msgspec.json.decode(plan)[-1]) if plan else 0


def _tidy(store: Store, retry_at: float) -> None:
    # Whatever went wrong in a pipeline may have been mended since.
    store.write([Update(UrlRecord, {"outcome": Outcome.ERROR}, {"outcome": Outcome.QUEUED, "revisit": False})])
    for outage in filter(is_hopeless, store.find(Outage, {})):
        ending: dict[str, Scalar] = {"outcome": Outcome.FAILED, "reason": f"down for over a week: {outage.reason}"}
        ending |= {"status": 0, "code": Code.NONE}
        queued = {"outcome": Outcome.QUEUED, "origin": outage.key}
        later = Update(UrlRecord, {**queued, "category_position": ""}, {"due": retry_at})
        store.write([later, Update(UrlRecord, queued, ending), Delete(Outage, {"key": outage.key})])
    over = [backoff.key for backoff in store.find(Backoff, {"backoffs": 0}) if backoff.until < now()]
    store.write([Delete(Backoff, {"key": over})])


def _follow_reach(store: Store, reach: Reach) -> None:
    """Listed addresses that the last run's reach kept out get another look under a wider one."""
    before = _REACH.read(store) or Reach.PUBLIC
    if reach > before:
        sources = [each.key for each in store.find(ListingSource, {})]
        kept_out: Where = {"outcome": Outcome.OUT_OF_BOUNDS, "directory": sources, "depth": 0}
        store.write(
            [Update(UrlRecord, kept_out, {"outcome": Outcome.QUEUED, "reason": "", "due": 0.0, "revisit": False})]
        )
    if reach != before:
        store.write([_REACH.row(int(reach))])


def _review_queue(store: Store, rules: LinkRules) -> None:
    under = {directory.key: directory.under for directory in store.find(Directory, {})}
    for records in store.batches(UrlRecord, 2000):
        reviewed = (_reviewed(record, rules, under.get(record.directory, ())) for record in records)
        store.write([after for before, after in zip(records, reviewed, strict=True) if after != before])


def _reviewed(record: UrlRecord, rules: LinkRules, under: CategoryPath) -> UrlRecord:
    if record.category_position:
        record = replace(record, outcome=Outcome.QUEUED, reason="", code=Code.NONE) if _was_capped(record) else record
        is_queued = record.outcome == Outcome.QUEUED
        return candidates.judged(
            record, rules.exclusions.refuse_category(candidates.position_of(record), under) if is_queued else ""
        )
    if record.outcome not in (Outcome.QUEUED, Outcome.WAITING):
        return record
    is_too_deep = record.depth > rules.options.depth and not record.is_focused
    refusal = TOO_DEEP if is_too_deep else rules.refuse_address(record.url)
    if not refusal and record.via in candidates.FOLLOWED:
        # Any other page's link to it that the policy allows brings it back.
        refusal = rules.policy.refuse(record.found_on, Link(record.url, record.key, record.via, False, False))
    return candidates.judged(record, refusal)


def _was_capped(record: UrlRecord) -> bool:
    """Whether a setting skipped this category page. It is then tried again, and later pages meet the new limits."""
    return record.outcome == Outcome.SKIPPED and record.code in (Code.EXCLUDED, Code.TRAP_LIMIT)


def _skip_excluded_listings(store: Store, rules: LinkRules) -> None:
    """Skip queued listings in excluded categories. One that is also listed elsewhere is queued again from there."""
    for listings in store.batches(Listing, 2000) if rules.options.exclude else ():
        keys = [listing.start for listing in listings if rules.exclusions.refuse_path(listing.path)]
        queued: Where = {"key": keys, "outcome": Outcome.QUEUED, "via": "listing"}
        store.write(
            [Update(UrlRecord, queued, {"outcome": Outcome.SKIPPED, "reason": str(EXCLUDED), "code": EXCLUDED.code})]
        )


def _add_everything_again(store: Store, rules: LinkRules) -> None:
    for listings in store.batches(Listing, 1000):
        update = FrontierUpdate(store, rules)
        update.add(candidates.for_listing(listing, rules) for listing in listings if listing.directory)
        store.write(update.rows())
    for source in store.find(SiteList, {}):
        for entries in entries_of(store, source.reading):
            queue_entries(store, rules, [each for each in entries if not each.path])
    for depth in range(rules.options.depth + 1):
        for records in store.batches(UrlRecord, 500):
            update = FrontierUpdate(store, rules)
            update.add(update.onward([record for record in records if record.depth == depth and record.directory]))
            store.write(update.rows())
