"""The order of fetching: category pages from the top down, then listed pages, then deeper ones."""

import time
from itertools import count

from crawler.directory.reading import Place

LISTED = 200
CHOSEN = -1
"""Of a link that a focused crawl has chosen, until its visit."""

_sequence = count(time.time_ns() // 1000)


def category_priority(place: Place) -> int:
    """A cross-reference or details page waits, so that a proper link to the same category can claim it first."""
    return min(len(place.path), 99) + (100 if place.shortcut or place.details_only else 0)


def page_priority(depth: int, own: bool, boost: float = 0) -> float:
    """A link that its policy boosts comes after the listed pages and before all others; a negative boost comes last."""
    if not boost or not depth:
        return LISTED + 2 * depth + (not own)
    return LISTED + 1 / (1 + boost) if boost > 0 else 2 * LISTED - boost


def next_sequence() -> int:
    return next(_sequence)
