"""Array types, and a way to save arrays that runs no code on loading."""

from copy import copy
from itertools import pairwise
from typing import Any, Self, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.floating[Any]]
Indices: TypeAlias = NDArray[np.integer[Any]]
Sparse: TypeAlias = sparse.csr_array

# Few enough that the passing copies of a product stay in the processor's cache.
CELLS_PICKED_AT_ONCE = 200_000
# A row with this share of its cells filled is multiplied faster with its zeros than without them.
DENSE_SHARE = 0.1
# Width costs a saved matrix nothing, and a product with it much.
MOST_COLUMNS = 2**23


def pack(values: Floats) -> bytes:
    return values.astype("<f4").tobytes()


def unpack(data: bytes, size: int) -> Floats:
    return np.frombuffer(data, "<f4").reshape(size)


class PackedSparse(msgspec.Struct, frozen=True):
    """A sparse row matrix as plain bytes, for saving without pickle."""

    shape: tuple[int, int]
    values: bytes
    columns: bytes
    row_starts: bytes

    @classmethod
    def of(cls, matrix: Sparse) -> Self:
        columns, row_starts = (part.astype("<i4").tobytes() for part in (matrix.indices, matrix.indptr))
        return cls((int(matrix.shape[0]), int(matrix.shape[1])), pack(matrix.data), columns, row_starts)

    def unpack(self) -> Sparse:
        if self.shape[1] > MOST_COLUMNS:
            raise ValueError("the matrix is too wide")
        columns, row_starts = (np.frombuffer(part, "<i4") for part in (self.columns, self.row_starts))
        matrix = sparse.csr_array((unpack(self.values, len(columns)), columns, row_starts), shape=self.shape)
        # SciPy's products trust the indices, and would read outside the arrays.
        matrix.check_format(full_check=True)
        return matrix


def with_values(matrix: Sparse, values: Floats) -> Sparse:
    """Other values in the same cells; the index arrays are shared."""
    # SciPy's constructor checks them again, which takes longer than the arithmetic on a few pages.
    other = copy(matrix)
    other.data = values
    return other


def row_sums(matrix: Sparse) -> Floats:
    return np.asarray(matrix @ np.ones(matrix.shape[1], np.float32))


def scale_rows(matrix: Sparse, factors: Floats) -> Sparse:
    return with_values(matrix, matrix.data * np.repeat(factors.astype(np.float32), row_sizes(matrix)))


def row_lengths(matrix: Sparse) -> Floats:
    return np.sqrt(row_sums(with_values(matrix, matrix.data**2)))


def unit_rows(matrix: Sparse) -> Sparse:
    return scale_rows(matrix, 1 / np.maximum(row_lengths(matrix), 1e-12))


def row_sizes(matrix: Sparse) -> Indices:
    return np.asarray(matrix.indptr[1:] - matrix.indptr[:-1])


def strongest(matrix: Sparse, limit: int) -> Sparse:
    """Each row's `limit` values that are furthest from zero."""
    kept = np.ones(matrix.nnz, bool)
    for start, stop in pairwise(matrix.indptr):
        if stop - start > limit:
            kept[start + np.argpartition(np.abs(matrix.data[start:stop]), -limit)[:-limit]] = False
    starts = np.concatenate([[0], np.minimum(row_sizes(matrix), limit).cumsum()]).astype(np.int32)
    return sparse.csr_array((matrix.data[kept], matrix.indices[kept], starts), shape=matrix.shape)


class Columns:
    """Takes the same columns from many matrices. SciPy's indexing would sort them for each."""

    def __init__(self, columns: Indices) -> None:
        # The last place stands for all later columns.
        self._count, self._places = len(columns), np.full(columns.max(initial=-1) + 2, -1, np.int32)
        self._places[columns] = np.arange(len(columns))

    def of(self, matrix: Sparse) -> Sparse:
        places = self._places.take(matrix.indices, mode="clip")
        return _some_cells(matrix, places >= 0, places, self._count)

    def left_out_of(self, matrix: Sparse) -> Sparse:
        """The matrix with those columns empty."""
        places = self._places.take(matrix.indices, mode="clip")
        return _some_cells(matrix, places < 0, matrix.indices, matrix.shape[1])


class Multiplier:
    """A sparse matrix made ready to be the right side of products. Its few full rows are most of their work."""

    def __init__(self, matrix: Sparse) -> None:
        full = np.flatnonzero(row_sizes(matrix) > DENSE_SHARE * matrix.shape[1])
        self._matrix, self._dense, self._full = matrix, matrix[full].toarray(), Columns(full)

    def product(self, left: Sparse) -> Floats:
        """(left @ matrix).toarray(), but faster."""
        product = np.asarray(self._full.of(left) @ self._dense, np.float32)
        self._add_sparse(self._full.left_out_of(left), product)
        return product

    def _add_sparse(self, left: Sparse, product: Floats) -> None:
        """SciPy's own product would first work out which cells of the result are filled."""
        ends = self._matrix.indptr
        work = int((ends[left.indices + 1] - ends[left.indices]).sum())
        step = max(1, len(product) * CELLS_PICKED_AT_ONCE // max(work, 1))
        for at in range(0, len(product) if work else 0, step):
            starts = left.indptr[at : at + step + 1]
            cells = slice(starts[0], starts[-1])
            picked = self._matrix[left.indices[cells]]
            picked.data *= np.repeat(left.data[cells], row_sizes(picked))
            # The rows picked for one row of `left` become a single row, whose repeated columns `toarray` adds up.
            parts = picked.data, picked.indices, picked.indptr[starts - starts[0]]
            product[at : at + step] += sparse.csr_array(parts, shape=(len(starts) - 1, product.shape[1])).toarray()


def _some_cells(matrix: Sparse, kept: Flags, columns: Indices, width: int) -> Sparse:
    """The cells that are `kept`, in new columns. Both arrays have a value for each cell."""
    cells = np.flatnonzero(kept)
    starts = np.searchsorted(cells, matrix.indptr).astype(np.int32)
    return sparse.csr_array((matrix.data[cells], columns[cells], starts), shape=(matrix.shape[0], width))


def ranks_within(groups: Indices, keys: Floats | Indices) -> Indices:
    """Each item's place in its group, from 0 for the lowest key."""
    order = np.lexsort((keys, groups))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def runs(total: int, length: int) -> list[Indices]:
    """The numbers below `total` in runs of at most `length`; one empty run if there are none."""
    return np.split(np.arange(total), range(length, total, length))
