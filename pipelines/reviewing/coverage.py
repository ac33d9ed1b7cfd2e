"""Greedy facility location: picks the pages that best stand for those which no example resembles yet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from classifiers.arrays import Floats, Indices, Multiplier, Sparse, row_sizes
from classifiers.corpus import ExampleMatrix
from classifiers.documents import Document, Example

# A smaller gain is rounding error.
_LEAST_GAIN = 1e-4


def representatives(documents: Iterable[Document], sites: Sequence[str], doubts: Sequence[float]) -> list[int]:
    """Rows in the order picked, for as long as a pick gains anything.

    The first documents are the pages to pick from, each with its site and the model's doubt of it. The rest
    are examples.
    """
    corpus = ExampleMatrix.read((Example(document, ()) for document in documents), keep_text=False)
    rows, total = corpus.page_rows, len(doubts)
    batch = corpus.batch(rows)
    similarities = _similarities(batch.features, total)
    # As in training, a site's n pages count as the root of n.
    sizes = Counter(sites)
    weights = np.array([doubt / sizes[site] ** 0.5 for site, doubt in zip(sites, doubts, strict=True)])
    covered = similarities[total:].max(axis=0, initial=0)
    return list(_greedy(similarities[:total], covered, weights, _substance(row_sizes(batch.vectors)[:total])))


def _similarities(vectors: Sparse, total: int) -> Floats:
    """The cosine of each row with each of the first, beyond what is usual for the two.

    A page of common words is somewhat like every other, and would seem to stand for them all.
    """
    cosines = Multiplier(vectors[:total].T.tocsr()).product(vectors)
    cosines -= cosines.mean(axis=1, keepdims=True)
    cosines -= cosines[:total].mean(axis=0)
    # A page that resembles only itself teaches nothing about the others.
    np.fill_diagonal(cosines, 0)
    return np.maximum(cosines, 0, out=cosines)


def _substance(terms: Indices) -> Floats:
    """From 0 to 1. A page of few words makes a poor example, however typical they are."""
    return np.asarray(terms / (terms + max(1, np.median(terms))))


def _greedy(similarities: Floats, covered: Floats, weights: Floats, substance: Floats) -> Iterator[int]:
    gains = np.maximum(similarities - covered, 0) @ weights
    while (worth := gains * substance).max() > _LEAST_GAIN:
        yield (best := int(worth.argmax()))
        nearer = np.flatnonzero(similarities[best] > covered)
        before, after = covered[nearer], similarities[best, nearer]
        gains -= (np.clip(similarities[:, nearer], before, after) - before) @ weights[nearer]
        gains[best], covered[nearer] = 0, after
