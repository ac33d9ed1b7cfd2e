"""Every stored page that holds some strings, best first."""

import math
import time
from typing import NamedTuple

from pipelines.db.contract import AllBits, Store
from pipelines.db.tables import Page, Signature
from pipelines.search.query import Query, parse_query
from pipelines.search.relevance import relevance, title_relevance
from pipelines.signatures.bloom import bits_needed

_BATCH = 100


class Hits(NamedTuple):
    keys: list[str]
    is_complete: bool
    """False if time ran out, so that more pages may match."""


def find_pages(store: Store, query: str, seconds: float = math.inf) -> Hits:
    """Junk and duplicates are among the hits. After about `seconds`, it returns those found so far.

    Pages whose titles match are read first, and one batch is read however little time there is.
    """
    parsed, deadline = parse_query(query), time.monotonic() + seconds
    keys, scores, done = _candidates(store, parsed), dict[str, float](), 0
    while done < len(keys) and (not done or time.monotonic() < deadline):
        for page in store.find(Page, {"key": keys[done : done + _BATCH]}):
            if (score := relevance(page, parsed)) is not None:
                scores[page.key] = score
        done += _BATCH
    return Hits(sorted(scores, key=lambda key: (-scores[key], key)), done >= len(keys))


def _candidates(store: Store, query: Query) -> list[str]:
    """The pages that their signatures do not rule out, with the best titles first."""
    where = {"bits": AllBits(bits_needed(query.pieces))}
    titles: dict[str, str] = dict(store.values(Signature, where, ("key", "title")))
    scores = dict.fromkeys(titles, 0.0)
    for key in {key for wanted in query.strings for key, title in titles.items() if wanted.pieces[0] in title}:
        scores[key] = title_relevance(titles[key], query)
    return sorted(scores, key=scores.__getitem__, reverse=True)
