"""One-against-all ridge regression, for a block of targets at a time.

On text it is as accurate as a linear SVM, and one pass over the pages serves a whole block. SciPy's and
scikit-learn's sparse solvers take one target at a time, so the few lines of conjugate gradients are here.
"""

import numpy as np
from scipy import sparse

from classifiers.arrays import Floats, Indices, Multiplier, Sparse, row_sizes, runs, strongest
from classifiers.linear.gram import Gram

TARGETS_PER_BLOCK = 64
# The pages' vectors have unit length, which keeps the system well conditioned at any size.
ITERATIONS = 12
# The square of a constant feature. It is small, so the intercept is shrunk like any other weight.
INTERCEPT_SCALE = 0.1
# Beyond this many pages, a block meets only its own, their closest rivals and a sample of the rest.
ALL_PAGES_LIMIT = 20_000
RIVALS_PER_TARGET = 128
# Rivals are found by this many of a target's heaviest terms, leaving out those on more than this share of pages.
RIVAL_TERMS, COMMONEST_RIVAL_TERM = 100, 0.05
SAMPLED_PAGES, SAMPLED_ITERATIONS = 5000, 8


def fit_ridge(
    vectors: Sparse, targets: Sparse, importance: Floats, penalty: float, terms_per_target: int
) -> tuple[Sparse, Floats]:
    """Weights by target and term, and intercepts. `targets` has 1 in a target's row under its pages."""
    weights, intercepts, total = [], [], vectors.shape[0]
    sampler = _Sampler(vectors) if total > ALL_PAGES_LIMIT else None
    all_pages, iterations = (None, SAMPLED_ITERATIONS) if sampler else (Gram(vectors), ITERATIONS)
    for block in runs(targets.shape[0], TARGETS_PER_BLOCK):
        wanted = targets[block]
        rows, stands_for = sampler.choose(wanted) if sampler else (np.arange(total), np.ones(total))
        pages = all_pages or Gram(vectors[rows])
        slack = (penalty / (importance[rows] * stands_for)).astype(np.float32)
        dual = _solve_dual(pages, wanted[:, rows].T.toarray(order="C"), slack[:, None], iterations)
        weights.append(pages.strongest_sums(dual, terms_per_target * len(block)))
        intercepts.append(INTERCEPT_SCALE * dual.sum(axis=0))
    return sparse.vstack(weights, format="csr"), np.concatenate(intercepts)


class _Sampler:
    def __init__(self, vectors: Sparse) -> None:
        by_term = vectors.T.tocsr()
        by_term = by_term[row_sizes(by_term) <= COMMONEST_RIVAL_TERM * vectors.shape[0]]
        self._by_term, self._by_page = Multiplier(by_term), by_term.T.tocsr()

    def choose(self, wanted: Sparse) -> tuple[Indices, Floats]:
        """The rows to fit on, and how many pages each stands for."""
        likeness = self._by_term.product(strongest(wanted @ self._by_page, RIVAL_TERMS))
        likeness[wanted.nonzero()] = -np.inf
        rivals = np.argpartition(-likeness, RIVALS_PER_TARGET)[:, :RIVALS_PER_TARGET]
        stands_for = np.zeros(wanted.shape[1])
        stands_for[wanted.indices] = stands_for[rivals.ravel()] = 1
        rest = np.flatnonzero(stands_for == 0)
        sample = np.random.default_rng(0).permutation(rest)[:SAMPLED_PAGES]
        stands_for[sample] = len(rest) / max(len(sample), 1)
        rows = np.flatnonzero(stands_for)
        return rows, stands_for[rows]


def _solve_dual(pages: Gram, wanted: Floats, slack: Floats, iterations: int) -> Floats:
    """Solve (Gram matrix + INTERCEPT_SCALE + diag(slack)) @ dual = wanted, all columns in step."""
    inverse = 1 / (1 + slack)

    def precondition(residual: Floats) -> Floats:
        # Solves the system as if no two pages shared a term, by the Sherman-Morrison formula.
        scaled = inverse * residual
        return np.asarray(scaled - inverse * (scaled.sum(axis=0) / (1 / INTERCEPT_SCALE + inverse.sum())))

    def dot(left: Floats, right: Floats) -> Floats:
        return np.asarray(np.einsum("pt,pt->t", left, right) + 1e-20)

    dual, residual = np.zeros_like(wanted), wanted.copy()
    direction = precondition(residual)
    progress = dot(residual, direction)
    for _ in range(iterations):
        image = pages.times(direction) + INTERCEPT_SCALE * direction.sum(axis=0) + slack * direction
        step = progress / dot(direction, image)
        dual += step * direction
        residual -= step * image
        scaled = precondition(residual)
        progress, before = dot(residual, scaled), progress
        direction = scaled + progress / before * direction
    return dual
