"""A bare domain that answered at none of its guesses starts again from the first in a later run."""

from msgspec.structs import replace

from crawler.frontier.link_rules import LinkRules
from crawler.frontier.update import FrontierUpdate
from crawler.taxonomy.listings import ListingBatch
from pipelines.clock import now
from pipelines.db.contract import Delete, Store
from pipelines.db.tables import Code, ListEntry, Listing, Outage, Outcome, StoredRequest, UrlRecord
from pipelines.net.bare_domains import guess_before


def rewind_guesses(store: Store, rules: LinkRules, *, patient: bool) -> None:
    """The last guess keeps its outage, which so paces the whole chain and in the end gives it up."""
    for outages in store.batches(Outage, 500):
        origins = [each.key for each in outages if not patient or each.until <= now()]
        ends = store.find(UrlRecord, {"outcome": Outcome.QUEUED, "origin": origins, "depth": 0})
        if failed := _guesses_before(store, ends):
            _rewind(store, rules, failed, ends)


def drop_spare_outages(store: Store) -> None:
    """After a whole run: a last guess that was not needed again is not a failing server."""
    for outages in store.batches(Outage, 500):
        spare = {each.key for each in outages}
        # Naming every outcome lets the index be used.
        known = store.tally(UrlRecord, {"outcome": tuple(Outcome), "origin": spare}, ("origin",))
        known |= store.tally(StoredRequest, {"is_pending": True, "origin": spare}, ("origin",))
        store.write([Delete(Outage, {"key": spare - {origin for (origin,) in known}})])


def _guesses_before(store: Store, records: list[UrlRecord]) -> dict[str, UrlRecord]:
    failed: dict[str, UrlRecord] = {}
    while keys := {each.key for each in records}:
        earlier = store.get(UrlRecord, map(guess_before, keys)).values()
        records = [each for each in earlier if each.code == Code.NEXT_GUESS and each.target in keys]
        failed |= {each.key: each for each in records}
    return failed


def _rewind(store: Store, rules: LinkRules, failed: dict[str, UrlRecord], ends: list[UrlRecord]) -> None:
    # Later guesses are made again only if the earlier ones fail again. One that is listed in its own right stays.
    later = {each.key for each in (*failed.values(), *ends) if each.via == "redirect" and each.found_on in failed}
    for table in (ListEntry, Listing):
        later -= {start for (start,) in store.tally(table, {"start": later}, ("start",))}
    update = FrontierUpdate(store, rules)
    for key in failed.keys() - later:
        again = replace(failed[key], outcome=Outcome.QUEUED, reason="", code=Code.NONE, target="")
        update.put(replace(again, due=0.0, revisit=False, hops=0))
    homes = [*failed, *(each.target for each in failed.values())]
    listings = ListingBatch(store).rows(homes, update, rules.directory_origins)
    store.write([*listings, *update.rows(), Delete(UrlRecord, {"key": later})])
