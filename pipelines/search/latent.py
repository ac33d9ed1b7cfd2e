"""Latent semantic analysis of a few hundred pages, quick enough to do for each query."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain, count
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from classifiers.decomposition import leading_directions
from pipelines.db.tables import PageTerms

Floats = NDArray[np.float64]
Float = TypeVar("Float", np.float32, np.float64)

_DIMENSIONS, _POWER_ITERATIONS = 50, 4
_MOST_TERMS, _SITE_WEIGHT = 1500, 4


def tf_idf(pages: Sequence[PageTerms], without: Collection[str]) -> NDArray[np.float32]:
    """Unit rows over the terms that most pages share. Dense, as importing SciPy would take longer than the SVD."""
    column_of = defaultdict[str, int](count().__next__)
    columns = np.fromiter(map(column_of.__getitem__, chain.from_iterable(page.terms for page in pages)), np.intp)
    counts = np.fromiter(chain.from_iterable(page.counts for page in pages), np.float32)
    rows = np.repeat(np.arange(len(pages)), [len(page.terms) for page in pages])
    pages_with = np.bincount(columns)
    idf = np.log((len(pages) + 1) / pages_with)
    pages_with[[column_of[term] for term in without if term in column_of]] = 0
    chosen = np.argsort(-pages_with, kind="stable")[: min(_MOST_TERMS, int((pages_with > 1).sum()))]
    places = np.full(len(pages_with), len(chosen))  # All other terms land in a spare column.
    places[chosen] = np.arange(len(chosen))
    vectors = np.zeros((len(pages), len(chosen) + 1), np.float32)
    vectors[rows, places[columns]] = np.sqrt(counts) * idf[columns]
    return _unit(vectors[:, :-1])


def latent_vectors(matrix: NDArray[np.float32]) -> Floats:
    """The rows in the main directions of a randomised SVD, at unit length."""
    variances, directions = leading_directions(matrix, _DIMENSIONS, _POWER_ITERATIONS)
    # Directions fade out towards the cut, so it matters little where that is.
    noise = variances[-1] if len(matrix) > _DIMENSIONS else 0
    return _unit(directions * np.sqrt(np.maximum(variances - noise, 0)))


def in_site_context(vectors: Floats, sites: Sequence[str]) -> Floats:
    """Each page moved towards its site's mean: far where the site's pages agree, and hardly at all on a portal."""
    _, site_of, sizes = np.unique(sites, return_inverse=True, return_counts=True)
    means = np.zeros((len(sizes), vectors.shape[1]))
    np.add.at(means, site_of, vectors / sizes[site_of, None])
    agreement = (means**2).sum(1, keepdims=True)
    return _unit(vectors + _SITE_WEIGHT * (agreement * means)[site_of])


def _unit(vectors: NDArray[Float]) -> NDArray[Float]:
    """In place."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    # What is shorter is rounding error, and has no direction.
    return np.divide(vectors, np.where(lengths > 1e-4, lengths, np.inf), out=vectors)
