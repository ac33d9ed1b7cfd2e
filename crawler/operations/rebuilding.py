"""Analysing the stored pages again, with progress and a word on the result."""

from collections.abc import Mapping
from typing import Any

from scrapy.settings import Settings

from crawler.reporting import counted, live, say
from pipelines.db.contract import Store
from pipelines.db.tables import Digest
from pipelines.rebuilding import rebuild
from pipelines.workers.parallel import Spread


def rebuild_pages(store: Store, given: Mapping[str, Any], spread: Spread | None, settings: Settings) -> int:
    """Says how many pages failed. Hold the lease, or a crawl would go on adding vectors of the old kind."""
    done, failed, total = 0, 0, store.count(Digest, {})
    with live(lambda: f"Rebuilding: {done:,} of {total:,} pages"):
        for pages, faults in rebuild(store, given, spread, settings):
            done, failed = done + pages, failed + len(faults)
            for fault in faults:
                say(fault)
    say(f"Rebuilt {counted(done, 'page')}.")
    return failed
