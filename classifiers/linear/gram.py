"""Products with the Gram matrix of the pages, without ever building it."""

import numpy as np
from scipy import sparse

from classifiers.arrays import Floats, Sparse, row_sizes, row_sums, runs, with_values

TERMS_AT_ONCE = 20_000
# A prime above the most columns, so that the sample meets each.
SAMPLE_STEP = 67


class Gram:
    """Stored by term and in slabs, so that what is read or written at random stays in the cache."""

    def __init__(self, vectors: Sparse) -> None:
        by_term = vectors.T.tocsr()
        self._width, self._used = by_term.shape[0], np.flatnonzero(row_sizes(by_term))
        self._by_term = by_term[self._used]
        # A term on a single page makes that page like itself and no other. Half of all terms are such.
        lone, shared = by_term[row_sizes(by_term) == 1], np.flatnonzero(row_sizes(by_term) > 1)
        self._diagonal = row_sums(with_values(lone, lone.data**2).T)[:, None]
        self._slabs = [by_term[shared[run]] for run in runs(len(shared), TERMS_AT_ONCE)]

    def times(self, columns: Floats) -> Floats:
        """vectors @ vectors.T @ columns"""
        product = self._diagonal * columns
        for slab in self._slabs:
            product += slab.T @ (slab @ columns)
        return product

    def strongest_sums(self, columns: Floats, limit: int) -> Sparse:
        """columns.T @ vectors, keeping at most `limit` values: those furthest from zero."""
        sums = np.ravel(self._by_term @ columns)
        sizes = np.abs(sums)
        # A rough cutoff from a sample leaves few values to sort.
        rough = _cutoff(sizes[::SAMPLE_STEP], 2 * limit // SAMPLE_STEP + 100)
        kept = np.flatnonzero(sizes > rough)
        contenders = sizes[kept]
        kept = kept[np.flatnonzero(contenders > _cutoff(contenders, limit))]
        terms = kept // columns.shape[1]
        rows = kept - terms * columns.shape[1]
        cells = rows.astype(np.int32), self._used[terms].astype(np.int32)
        return sparse.csr_array((sums[kept], cells), shape=(columns.shape[1], self._width))


def _cutoff(sizes: Floats, limit: int) -> float:
    """At most `limit` sizes are above it."""
    return float(np.partition(sizes, -limit - 1)[-limit - 1]) if limit < len(sizes) else 0
