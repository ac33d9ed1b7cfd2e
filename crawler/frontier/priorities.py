"""The order of fetching: category pages from the top down, then listed pages, then deeper ones."""

import time
from itertools import count

from crawler.directory.reading import Place

LISTED = 200

_sequence = count(time.time_ns() // 1000)


def category_priority(place: Place) -> int:
    """A cross-reference or details page waits, so that a proper link to the same category can claim it first."""
    return min(len(place.path), 99) + (100 if place.shortcut or place.details_only else 0)


def page_priority(depth: int, own: bool) -> int:
    return LISTED + 2 * depth + (not own)


def next_sequence() -> int:
    return next(_sequence)
