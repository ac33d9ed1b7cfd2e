"""Top-down assignment, and how often it proves right."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from classifiers.arrays import Floats
from classifiers.centroid.thresholds import HeldOutScores
from classifiers.siblings import ROOT, Siblings

# A node's own record counts as much as that of its depth once it has this many assignments.
PRIOR_ASSIGNMENTS = 5


class Stop(NamedTuple):
    node: int
    leads: bool
    """Whether the node was the most similar of the accepted siblings at every step down."""


def descend(siblings: Siblings, similarities: Floats, thresholds: Floats) -> Iterator[Stop]:
    """Where one page ends up, having entered every child whose threshold it exceeds.

    It stays at an inner category if no child accepts it, or if that category's own pages are the best of
    those that do. So it is never assigned both a category and its ancestor.
    """
    accepted, pending = similarities > thresholds, [Stop(ROOT, True)]
    while pending:
        here = pending.pop()
        group = siblings.groups.get(here.node)
        children = [] if group is None else group[accepted[group]].tolist()
        best = max(children, key=similarities.__getitem__, default=None)
        if best is not None and not siblings.is_own_pages(best):
            pending += [Stop(c, here.leads and c == best) for c in children if not siblings.is_own_pages(c)]
        elif here.node != ROOT:
            yield here


def measure_precisions(trial: HeldOutScores, siblings: Siblings, thresholds: Floats) -> Floats:
    """By node and then by `Stop.leads`, the share of the trial's assignments that were right.

    A similarity is no probability, so this is what a guess gives as its score.
    """
    depths = siblings.tree.depths.astype(int)
    made, right = np.zeros((2, len(depths), 2))
    for similarities, truth in zip(trial.similarities, trial.truth, strict=True):
        for node, leads in descend(siblings, similarities, thresholds):
            made[node, int(leads)] += 1
            right[node, int(leads)] += truth[node]
    levels = np.eye(depths.max() + 1)[depths].T
    usual = ((levels @ right + 1) / (levels @ made + 2))[depths]
    return np.asarray((right + PRIOR_ASSIGNMENTS * usual) / (made + PRIOR_ASSIGNMENTS), np.float32)
