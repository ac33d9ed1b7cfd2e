"""Products with the Gram matrix of the pages, without ever building it."""

import numpy as np
from scipy import sparse

from classifiers.arrays import Floats, Sparse, row_sizes, row_sums, runs, with_values

TERMS_AT_ONCE = 20_000


class Gram:
    """Stored by term and in slabs, so that what is read or written at random stays in the cache."""

    def __init__(self, vectors: Sparse) -> None:
        self._by_term = by_term = vectors.T.tocsr()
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
        cutoff = np.partition(sizes, -limit - 1)[-limit - 1] if limit < len(sizes) else 0
        kept = np.flatnonzero(sizes > cutoff)
        terms, rows = (part.astype(np.int32) for part in np.divmod(kept, columns.shape[1]))
        return sparse.csr_array((sums[kept], (rows, terms)), shape=(columns.shape[1], self._by_term.shape[0]))
