"""Fitting a calibration to held-out pages.

Each fit is the most probable one under a prior at its starting point, so a handful of pages moves it little.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from classifiers.arrays import Floats, Sparse
from classifiers.calibration import BetaCorrection, Calibration, SoftmaxWeights
from classifiers.decisions import accepted_nodes
from classifiers.evidence import Evidence
from classifiers.multi_label import MultiLabelScaling, signs_of
from classifiers.tree import Tree

CORRECTION_PRIOR = 4
# At 1, a category is likely in proportion to its size.
MOST_SIZE_WEIGHT = 1


@dataclass(frozen=True, slots=True)
class HeldOutScores:
    """What one fold's model made of some pages that it never saw."""

    evidence: Evidence
    truth: Floats
    """1 under each of a page's categories, of which it has at least one."""
    importance: Floats
    """How much each page counts."""
    companions: Sparse
    """The fold's `Model.companions`."""


def fit_blend(trials: Sequence[HeldOutScores], start: SoftmaxWeights, scales: Floats) -> SoftmaxWeights:
    """`scales` says how far each view's weight may be expected to move."""

    def blend_at(steps: Floats) -> SoftmaxWeights:
        return SoftmaxWeights(
            tuple((start.view_weights + steps[:-2] * scales).tolist()),
            start.size_weight + float(steps[-2]),
            start.half_trust_terms * float(np.exp(steps[-1])),
        )

    def loss(steps: Floats) -> tuple[float, Floats]:
        total, gradient = float(steps @ steps) / 2, steps.copy()
        for trial in trials:
            surprise, slopes = _surprise(blend_at(steps), trial)
            total += surprise
            gradient += slopes * [*scales, 1, 1]
        return total / pages, gradient / pages

    pages = 1 + sum(float(trial.importance.sum()) for trial in trials)
    # No weight goes below zero, so more evidence for a category never counts against it.
    bounds = [
        *((least, None) for least in -np.array(start.view_weights) / scales),
        (-MOST_SIZE_WEIGHT - start.size_weight, MOST_SIZE_WEIGHT - start.size_weight),
        (-3, 3),
    ]
    found = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, options={"ftol": 1e-5, "maxiter": 50})
    return blend_at(found.x)


def _surprise(blend: SoftmaxWeights, trial: HeldOutScores) -> tuple[float, Floats]:
    """Cross-entropy, and its slopes along the view weights, the size weight and log(half_trust_terms)."""
    evidence = trial.evidence
    wanted = trial.truth / trial.truth.sum(axis=1, keepdims=True)
    shares, trust = blend.shares(evidence), blend.trust(evidence)
    excess = (shares - wanted) * trial.importance[:, None]
    by_view_and_page = np.einsum("vpc,pc->vp", evidence.views, excess) * trust.T
    slopes = [
        *by_view_and_page.sum(axis=1),
        excess.sum(axis=0) @ np.log(np.maximum(evidence.category_sizes, 1)),
        blend.view_weights @ by_view_and_page @ (trust[:, 0] - 1),
    ]
    true = wanted > 0
    return float(-(wanted * trial.importance[:, None])[true] @ np.log(shares[true].astype(float) + 1e-40)), np.array(
        slopes
    )


def fit_stretch(blended: Sequence[tuple[SoftmaxWeights, HeldOutScores]], tree: Tree) -> MultiLabelScaling | None:
    """Platt scaling of the nodes' shares, if any page has several categories."""
    if not any(trial.truth.sum(axis=1).max() > 1 for _, trial in blended):
        return None
    sign_parts, truth_parts = [], []
    for blend, trial in blended:
        shares = blend.shares(trial.evidence)
        # The many hopeless nodes decide nothing, and would swamp the fit.
        contenders = tree.sum_up(shares) > 1e-4
        sign_parts.append(signs_of(shares, trial.evidence, trial.companions, tree)[:, contenders])
        truth_parts.append(tree.sum_up(trial.truth)[contenders])
    signs, right = np.hstack(sign_parts), np.concatenate(truth_parts)
    return MultiLabelScaling(*_fit_logistic(signs, right, np.ones(len(right)), np.eye(len(signs))[0], 1))


def fit_correction(
    blended: Sequence[tuple[SoftmaxWeights, HeldOutScores]], calibration: Calibration, tree: Tree
) -> BetaCorrection | None:
    """Fitted on the nodes that would be accepted, since theirs are the scores that users see."""
    parts = []
    for blend, trial in blended:
        probabilities = calibration.rough(blend.shares(trial.evidence), trial.evidence, trial.companions, tree)
        cells = np.nonzero(accepted_nodes(probabilities, tree, several=calibration.stretch is not None))
        parts.append((probabilities[cells], tree.sum_up(trial.truth)[cells], trial.importance[cells[0]]))
    if not parts:
        return None
    probabilities, right, importance = map(np.concatenate, zip(*parts, strict=True))
    (low, high), offset = _fit_logistic(
        BetaCorrection.signs(probabilities), right, importance, np.ones(2), CORRECTION_PRIOR
    )
    return BetaCorrection((low, high), offset)


def _fit_logistic(
    signs: Floats, right: Floats, importance: Floats, start: Floats, prior: float
) -> tuple[tuple[float, ...], float]:
    """Slopes and an offset. The slopes stay positive, so that a child is never likelier than its parent."""
    signs = signs.astype(float)

    def loss(steps: Floats) -> tuple[float, Floats]:
        logits = (start + steps[:-1]) @ signs + steps[-1]
        excess = (expit(logits) - right) * importance
        total = importance @ (np.logaddexp(0, logits) - right * logits) + prior * steps @ steps / 2
        return float(total), prior * steps + np.append(signs @ excess, excess.sum())

    bounds = [*((-0.9 * slope, None) for slope in start), (None, None)]
    steps = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return tuple((start + steps[:-1]).tolist()), float(steps[-1])
