"""After a run: remove the pages that their sites' new rules forbid."""

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from crawler.freshness.revisit_policy import RevisitPolicy
from crawler.politeness.mining_rules import Reservations, RobotsSignals, licence_urls
from crawler.politeness.robots import DISALLOWED, Rules
from pipelines.db.contract import Store
from pipelines.db.notes import corpus_changed
from pipelines.db.tables import Outcome, RulesFile, UrlRecord
from pipelines.net.opt_outs import UNLICENSED
from pipelines.net.rsl import Licence
from pipelines.net.rules_paths import ROBOTS, TDMREP
from pipelines.net.urls import split
from pipelines.options import Options


def apply_new_rules(store: Store, options: Options, run: int, unlicensed: Collection[str] = ()) -> None:
    """A new ban holds for all of a site's pages at once, not only for those that were due.

    `unlicensed` are the keys of further pages to remove, for the licences that they link to themselves.
    """
    files = store.find(RulesFile, {"is_new": True})
    licences = {file.key for file in files if file.key not in (file.origin + ROBOTS, file.origin + TDMREP)}
    origins = {file.origin for file in files} | {split(key).origin for key in unlicensed}
    for origin in sorted({*origins, *_origins_naming(store, licences)}):
        _apply(store, options, run, origin, unlicensed)
    store.write(replace(file, is_new=False) for file in files)


def _apply(store: Store, options: Options, run: int, origin: str, unlicensed: Collection[str]) -> None:
    robots, tdmrep = (file.text if (file := store.one(RulesFile, origin + path)) else "" for path in (ROBOTS, TDMREP))
    rules, signals, reservations = Rules(robots), RobotsSignals(robots), Reservations(tdmrep)
    licences = [Licence(file.text) for file in store.get(RulesFile, licence_urls(signals.licences, origin)).values()]
    stored = store.find(UrlRecord, {"outcome": Outcome.STORED, "origin": origin})
    revisits, ended = RevisitPolicy(store, options, run, [record.key for record in stored]), []
    for record in stored:
        if not rules.allows(record.url):
            ended.append(revisits.ended(record, Outcome.DISALLOWED, DISALLOWED))
        elif opt_out := signals.opt_out(record.url) or reservations.opt_out(record.url):
            ended.append(revisits.ended(record, Outcome.OPTED_OUT, opt_out))
        elif record.key in unlicensed or any(licence.refuses(record.url) for licence in licences):
            ended.append(revisits.ended(record, Outcome.OPTED_OUT, UNLICENSED))
    if ended:
        store.write([*corpus_changed(), *revisits.changes(), *ended])


def _origins_naming(store: Store, licences: Collection[str]) -> Iterator[str]:
    """Sites may share a licence, on any host."""
    for files in store.batches(RulesFile, 200) if licences else ():
        for file in files:
            named = RobotsSignals(file.text).licences if file.key == file.origin + ROBOTS else []
            if any(url in licences for url in licence_urls(named, file.origin)):
                yield file.origin
