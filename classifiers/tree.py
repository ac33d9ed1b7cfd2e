"""The category tree. A node is its full path, so Arts/Other and Sports/Other have nothing in common."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from classifiers.arrays import Floats, Sparse
from classifiers.documents import CategoryPath


def lineage(path: CategoryPath) -> list[CategoryPath]:
    """The path's ancestors from the top down, and then the path. The root is not a category."""
    return [path[:depth] for depth in range(1, len(path) + 1)]


def most_specific(paths: Iterable[CategoryPath]) -> list[CategoryPath]:
    """The distinct paths, in order, without the root or any ancestor of another."""
    distinct = dict.fromkeys(tuple(path) for path in paths if path)
    implied = {ancestor for path in distinct for ancestor in lineage(path[:-1])}
    return [path for path in distinct if path not in implied]


class Tree:
    """`categories` hold pages, whether leaves or not; `nodes` are those and all their ancestors.

    Both are sorted, so a parent comes before its children and a branch is one unbroken run.
    """

    def __init__(self, paths: Iterable[CategoryPath]) -> None:
        self.categories = tuple(sorted({path for path in paths if path}))
        self.nodes = tuple(sorted({node for path in self.categories for node in lineage(path)}))
        self.node_numbers = {node: number for number, node in enumerate(self.nodes)}
        self.category_numbers = {path: number for number, path in enumerate(self.categories)}
        self.depths = np.array([len(node) for node in self.nodes], np.float32)
        self.leaves = np.flatnonzero(np.diff(self.depths, append=0) <= 0)
        self.node_lineages = self.mark_nodes([[node] for node in self.nodes])
        self.category_lineages = self.mark_nodes([[path] for path in self.categories])

    def branch(self, node: CategoryPath) -> slice:
        """The run of `nodes` that holds this one and all below it."""
        return slice(bisect_left(self.nodes, node), bisect_right(self.nodes, node, key=lambda path: path[: len(node)]))

    def sum_up(self, shares: Floats) -> Floats:
        """From a column for each category to one for each node, with the share of its whole branch."""
        return np.asarray(np.minimum(shares @ self.category_lineages, 1))

    def mark_nodes(self, rows: Sequence[Iterable[CategoryPath]]) -> Sparse:
        """A row for each set of paths, with 1 under every node on the way to any of them."""
        marked = [{self.node_numbers[node] for path in paths for node in lineage(path)} for paths in rows]
        return _indicators(marked, len(self.nodes))

    def mark_categories(self, rows: Sequence[Iterable[CategoryPath]]) -> Sparse:
        """A row for each set of paths, with 1 under just those categories."""
        marked = [{self.category_numbers[path] for path in paths} for paths in rows]
        return _indicators(marked, len(self.categories))


def _indicators(rows: Sequence[set[int]], width: int) -> Sparse:
    columns = np.array([column for row in rows for column in sorted(row)], np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(rows), width))
