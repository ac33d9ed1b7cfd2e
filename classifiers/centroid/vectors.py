"""Feature vectors of categories and pages, and the five similarities between them."""

from typing import Literal, Self, TypeAlias

import numpy as np

from classifiers.arrays import Floats, Sparse, row_sizes, row_sums, scale_rows, with_values
from classifiers.batch import Batch
from classifiers.siblings import Siblings

Similarity: TypeAlias = Literal["inner_product", "dice", "cosine", "jaccard", "euclid"]
Weighting: TypeAlias = Literal["tf_idf", "counts"]
TINY = 1e-20


def weigh(pages: Batch, weighting: Weighting) -> Sparse:
    """In the thesis's raw counts, common words outweigh telling ones, and a long page or a large site the rest."""
    return pages.features if weighting == "tf_idf" else pages.counts


class Centroids:
    def __init__(self, weights: Sparse) -> None:
        self.weights = weights
        """A row for each term and a column for each member of `Siblings`."""
        self._squares = row_sums(with_values(weights, weights.data**2).T)
        self._known = row_sizes(weights) > 0

    @classmethod
    def fit(cls, siblings: Siblings, members: Sparse, counts: Sparse) -> Self:
        """A member's pages are added up into one document, and its siblings are the other documents."""
        sums = (members.T @ counts).tocsr()
        groups = siblings.parents + 1
        documents = np.bincount(groups, row_sizes(sums) > 0)
        cell_groups = np.repeat(groups, row_sizes(sums)).astype(np.int64)
        _, places, holders = np.unique(
            cell_groups * sums.shape[1] + sums.indices, return_inverse=True, return_counts=True
        )
        rarity = np.log(documents[cell_groups] / holders[places]) + 1
        return cls(with_values(sums, (_shares(sums).data * rarity).astype(np.float32)).T.tocsr())

    def page_vectors(self, counts: Sparse) -> Sparse:
        """Each known term's share of the page. A page stands alone, so it has no IDF."""
        return _shares(with_values(counts, counts.data * self._known[counts.indices]))

    def compare(self, counts: Sparse, similarity: Similarity) -> Floats:
        """A row for each page and a column for each member; minus infinity where either has no terms."""
        pages = self.page_vectors(counts)
        squares = row_sums(with_values(pages, pages.data**2))[:, None]
        values = _similarity(similarity, (pages @ self.weights).toarray(), self._squares, squares)
        return np.where((squares > 0) & (self._squares > 0), values, -np.inf).astype(np.float32)


def _shares(counts: Sparse) -> Sparse:
    return scale_rows(counts, 1 / np.maximum(row_sums(counts), TINY))


def _similarity(name: Similarity, product: Floats, category_squares: Floats, page_squares: Floats) -> Floats:
    both = category_squares + page_squares
    match name:
        case "inner_product":
            return product
        case "dice":
            return 2 * product / np.maximum(both, TINY)
        case "cosine":
            return product / np.maximum(np.sqrt(category_squares * page_squares), TINY)
        case "jaccard":
            return product / np.maximum(both - product, TINY)
        case "euclid":
            return 1 - np.sqrt(np.maximum(both - 2 * product, 0))
