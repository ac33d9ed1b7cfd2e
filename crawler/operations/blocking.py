"""Blocking hosts, with a record in `changes` and a word on the result."""

from collections.abc import Sequence

from crawler.freshness.history import event
from crawler.operations.labelling import train_and_label
from crawler.reporting import counted, say
from crawler.state.side_runs import side_run
from pipelines.db.block_list import block, erase_blocked
from pipelines.db.contract import Row, Store
from pipelines.db.models import CURRENT_MODEL
from pipelines.db.tables import Digest, UrlRecord
from pipelines.differences import forget_differences
from pipelines.options import Options

# Rewriting a larger file could keep a crawl from renewing its lease.
_QUICKLY_ERASED = 5000


def block_hosts(store: Store, options: Options, names: Sequence[str]) -> None:
    had_model = CURRENT_MODEL.read(store)
    with side_run(store, "block") as (run, is_alone):

        def removals(keys: list[str], reason: str) -> list[Row]:
            listed = {key for key, record in store.get(UrlRecord, keys).items() if record.depth == 0}
            return [event(run, "removed", key, reason, listed=key in listed) for key in keys]

        deleted = block(store, names, removals)
        forget_differences(store)
        say(f"Blocked {', '.join(names)} in {store.name} and deleted {counted(deleted, 'page')}.")
        if is_alone or store.count(Digest, {}) < _QUICKLY_ERASED:
            erase_blocked(store)
        else:
            say("A crawl is running, so the store is compacted when the next one starts.")
    if had_model and not CURRENT_MODEL.read(store):
        train_and_label(store, options)
    elif had_model and had_model.loaded and deleted:
        say("The loaded model stays. If it learnt from those pages, `shiwake train` replaces it.")
