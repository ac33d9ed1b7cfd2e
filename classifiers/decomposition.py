"""A truncated singular value decomposition by random projection. SciPy's exact one takes several times as long.

It imports no SciPy, for which a keyword search would wait longer than for the result.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

SPARE_DIRECTIONS = 10


def leading_directions(matrix: Any, count: int, iterations: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """At most `count` squared singular values of a dense or sparse matrix, largest first, and their left vectors."""
    basis = np.random.default_rng(0).standard_normal((matrix.shape[0], count + SPARE_DIRECTIONS), np.float32)
    for _ in range(iterations):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis)).Q
    projected = matrix.T @ basis
    variances, directions = np.linalg.eigh((projected.T @ projected).astype(np.float64))
    return variances[::-1][:count], basis @ directions[:, ::-1][:, :count]
