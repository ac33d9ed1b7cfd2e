"""After a run: clear away the pages that have moved, and those that their sites' new rules forbid."""

from msgspec.structs import replace

from crawler.freshness.aftermath import Aftermath
from crawler.freshness.history import event
from crawler.frontier.claims import Claims
from crawler.frontier.link_rules import LinkRules
from crawler.manners.mining_rules import Reservations, RobotsSignals
from crawler.manners.robots import DISALLOWED, Rules
from pipelines.options import Options
from pipelines.page_rows import deletions
from pipelines.stores.contract import Change, Delete, Store
from pipelines.stores.notes import corpus_changed
from pipelines.stores.tables import Departure, Entry, Outcome, Review, RulesFile

_PERMANENT = ("HTTP 301", "HTTP 308")


def clear_moved(store: Store, rules: LinkRules, run: int) -> None:
    for departure in store.find(Departure, {}):
        claims = Claims(store, rules)
        way = [entry for key in claims.chain(departure.key) if (entry := claims.get(key))]
        changes: list[Change] = []
        if way and way[0].outcome == Outcome.REDIRECTED:
            if way[-1].is_pending:
                continue
            review = store.one(Review, departure.key)
            if review and all(step.reason in _PERMANENT for step in way[:-1]) and not store.one(Review, way[-1].key):
                changes.append(replace(review, key=way[-1].key))
            moved = event(run, "moved", way[0].url, f"to {way[-1].url}", listed=way[0].depth == 0)
            changes += [*corpus_changed(), moved, *deletions([departure.key])]
        store.write([*changes, Delete(Departure, {"key": departure.key})])


def apply_new_rules(store: Store, options: Options, run: int) -> None:
    """A new ban holds for all of a site's pages at once, not only for those that were due."""
    for file in store.find(RulesFile, {"is_new": True}):
        is_robots = file.key.endswith("/robots.txt")
        rules = Rules(file.text if is_robots else "")
        mining = RobotsSignals(file.text) if is_robots else Reservations(file.text)
        stored = store.find(Entry, {"outcome": Outcome.STORED, "origin": file.origin})
        crawled = [entry for entry in stored if entry.interval]
        aftermath, ended = Aftermath(store, options, run, [entry.key for entry in crawled]), []
        for entry in crawled:
            if not rules.allows(entry.url):
                ended.append(aftermath.ended(entry, Outcome.DISALLOWED, DISALLOWED))
            elif opt_out := mining.opt_out(entry.url):
                ended.append(aftermath.ended(entry, Outcome.OPTED_OUT, opt_out))
        store.write([*(corpus_changed() if ended else ()), *aftermath.changes(), *ended, replace(file, is_new=False)])
