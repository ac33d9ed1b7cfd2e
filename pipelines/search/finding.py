"""Every stored page that holds some strings, best first."""

import math
import time
from typing import NamedTuple

from pipelines.db.contract import Store
from pipelines.db.tables import Page
from pipelines.search.query import parse_query
from pipelines.search.relevance import relevance


class Hits(NamedTuple):
    keys: list[str]
    is_complete: bool
    """False if time ran out, so that more pages may match."""


def find_pages(store: Store, query: str, seconds: float = math.inf) -> Hits:
    """Junk and duplicates are among the hits. After about `seconds`, it returns those found so far."""
    parsed, deadline = parse_query(query), time.monotonic() + seconds
    scores: dict[str, float] = {}
    is_complete = True
    for pages in store.batches(Page):
        if scores and time.monotonic() > deadline:
            is_complete = False
            break
        scores |= {page.key: score for page in pages if (score := relevance(page, parsed)) is not None}
    return Hits(sorted(scores, key=lambda key: (-scores[key], key)), is_complete)
