"""After a sharded run, however it ended: leave a store that any number of shards, or none, can go on with."""

from collections.abc import Collection

from msgspec.structs import replace

from crawler.cluster.plan import PLAN, report_of
from crawler.frontier.link_rules import LinkRules
from crawler.frontier.messages import inbox
from crawler.frontier.shards import Shard
from crawler.frontier.update import FrontierUpdate
from crawler.state.batch_writer import BatchWriter
from crawler.taxonomy import directories
from crawler.taxonomy.listings import pointed_at
from pipelines.db.contract import Delete, Store, Update
from pipelines.db.notes import corpus_changed
from pipelines.db.tables import Listing, Note, ShardMessage

_ALL_HOSTS = Shard(0, 1)


def reconcile(store: Store, link_policy: str = "") -> None:
    """For the holder of the store's lease, once no shard is running."""
    if not (plan := PLAN.read(store)):
        return
    # No code is loaded on the store's word.
    rules = LinkRules(replace(plan.options, link_policy=link_policy), directories.origins(store))
    if store.has(ShardMessage, {}):
        store.write([Update(ShardMessage, {}, {"to": _ALL_HOSTS.number})])
        batch_writer = BatchWriter(store, rules, _ALL_HOSTS, most_redirects=0)
        while messages := inbox(store, _ALL_HOSTS.number):
            batch_writer.write([], [], messages)
    _repoint_listings(store, rules)
    reports = [report_of(number).key for number in range(plan.shards)]
    store.write([Delete(Note, {"key": reports}), Delete(Note, {"key": PLAN.key})])


def _repoint_listings(store: Store, rules: LinkRules) -> None:
    """Two shards that record steps of one chain of redirects at the same moment may each miss the other's."""
    for listings in store.batches(Listing, 2000):
        update = FrontierUpdate(store, rules)
        _load_chains(update, {listing.start for listing in listings if listing.directory})
        moved = [
            pointed_at(listing, *ends, rules.directory_origins)
            for listing in listings
            if listing.directory and (ends := update.ends(listing.start)) != (listing.page, listing.home)
        ]
        if moved:
            store.write([*corpus_changed(), *moved, *corpus_changed()])


def _load_chains(update: FrontierUpdate, starts: Collection[str]) -> None:
    seen, keys = set[str](), set(starts)
    while keys:
        update.load(keys)
        seen |= keys
        keys = {record.target for key in keys if (record := update.get(key)) and record.target} - seen
