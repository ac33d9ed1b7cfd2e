"""The default method: how close a page is to the topic's subject, and whether its words are the topic's at all."""

from collections.abc import Sequence

import numpy as np

from pipelines.search.subject import percentiles
from pipelines.unusual.table import Floats, TermTable

_ISOLATED = 0.25


def combined(closeness: Floats, familiar: Floats) -> Floats:
    """Commonness from 0 to 1. It is low only by rank and by degree, so a uniform topic has no unusual page."""
    commonness = np.maximum(percentiles(closeness), closeness / max(closeness.max(), 1))
    # Latent topics are blind to rare words: a page that is full of them is unusual whatever else it says.
    if isolated_below := _ISOLATED * np.median(familiar):
        commonness *= np.minimum(familiar / isolated_below, 1) ** 2
    return commonness


def familiarity(table: TermTable, keywords: Sequence[str]) -> Floats:
    """How many of the other pages have a page's words, on average. All have the keywords, so those do not count."""
    counts = table.counts * ~np.isin(table.columns, [table.column_of.get(term, -1) for term in keywords])
    others = np.bincount(table.rows, counts * (table.pages_with[table.columns] - 1), table.size)
    return others / np.maximum(np.bincount(table.rows, counts, table.size), 1)
