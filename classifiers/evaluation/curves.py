"""Precision against recall, from histograms, as pages times nodes would not fit in memory."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from classifiers.arrays import Floats, Indices
from classifiers.documents import CategoryPath
from classifiers.evaluation.metrics import nodes_on
from classifiers.evaluation.results import Curve, Point, share
from classifiers.tree import Tree

STEPS = 100


class CurveTally:
    def __init__(self) -> None:
        self._true = Counter[int]()
        # For each depth, how many nodes fell on each step: a row for all of them, and one for the right ones.
        self._steps: dict[int, Indices] = {}

    def add(self, tree: Tree, probabilities: Floats, labels: Sequence[Sequence[CategoryPath]]) -> None:
        right = np.zeros(probabilities.shape, bool)
        for row, paths in enumerate(labels):
            nodes = nodes_on(paths)
            # A node that this fold's model lacks still counts against recall.
            self._true.update(map(len, nodes))
            right[row, [tree.node_numbers[node] for node in nodes if node in tree.node_numbers]] = True
        steps = np.clip((probabilities * STEPS).astype(int), 0, STEPS - 1)
        for depth in set(map(len, tree.nodes)):
            level = tree.depths == depth
            counts = self._steps.setdefault(depth, np.zeros((2, STEPS), np.int64))
            counts[0] += np.bincount(steps[:, level].ravel(), minlength=STEPS)
            counts[1] += np.bincount(steps[right & level], minlength=STEPS)

    def curves(self) -> tuple[Curve, ...]:
        together = Curve(None, _points(np.sum(list(self._steps.values()), axis=0), self._true.total()))
        levels = (Curve(depth, _points(self._steps[depth], self._true[depth])) for depth in sorted(self._steps))
        return (together, *levels)


def _points(counts: Indices, true: int) -> tuple[Point, ...]:
    accepted, right = np.cumsum(counts[:, ::-1], axis=1)[:, ::-1].tolist()
    return tuple(
        Point(step / STEPS, right[step] / accepted[step], share(right[step], true))
        for step in reversed(range(STEPS))
        if counts[0, step]
    )
