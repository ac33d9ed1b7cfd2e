"""The formulas of Hirose and Suzuki, "Classifying Unique Web Pages Using a Search Engine"."""

from dataclasses import dataclass

import numpy as np

from pipelines.unusual.table import Floats, Integers, TermTable

_STOP_SHARE, _LEAST_STOP_LIMIT = 0.02, 20


@dataclass(frozen=True)
class Weighed:
    commonness: float
    """The left side of the paper's inequality: a page is unusual where it is below the threshold."""
    telling: Integers
    """The columns of its index terms, by how much each adds to 1 - commonness."""


def stop_limit(documents: int) -> float:
    """A term with so many hits is a stop word. The floor leaves a small index some terms."""
    return max(_STOP_SHARE * documents, _LEAST_STOP_LIMIT)


def document_frequencies(table: TermTable) -> Floats:
    """DF, of section 2."""
    return table.pages_with / table.size


def hit_frequencies(together: Floats, alone: Floats, topic: int, documents: int) -> Floats:
    """GF, of section 3; NaN for stop words and for terms without hits."""
    # The page being judged is one hit even where the source lacks it, which keeps IGF finite.
    frequencies = np.minimum(np.maximum(together, 1) / np.clip(alone, 1, topic), 1)
    return np.where((alone > 0) & (alone < stop_limit(documents)), frequencies, np.nan)


def scaled_up(pages_with: Floats, sample: int, topic: int) -> Floats:
    """Hits in the topic, from those in a sample. The page that brought the term in stands only for itself."""
    return 1 + (pages_with - 1) * (topic - 1) / (sample - 1)


def weigh(table: TermTable, row: int, frequencies: Floats, index_terms: int) -> Weighed:
    """The mean frequency of the terms with the highest TF * (1 + log(1 / frequency)), weighted by that."""
    columns, counts = table.row(row)
    usable = ~np.isnan(frequencies[columns])
    columns, counts = columns[usable], counts[usable]
    if not len(columns):
        return Weighed(1.0, columns)
    weights = counts / counts.sum() * (1 - np.log(frequencies[columns]))
    best = np.lexsort((columns, -weights))[:index_terms]
    shares, chosen = weights[best] / weights[best].sum(), frequencies[columns[best]]
    adds = shares * (1 - chosen)
    order = np.argsort(-adds, kind="stable")
    return Weighed(min(float(shares @ chosen), 1.0), columns[best][order[adds[order] > 0]])
