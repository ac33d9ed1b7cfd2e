import numpy as np
import pytest
from scipy import sparse

from classifiers.arrays import dense_product


@pytest.mark.parametrize("rows", [0, 1, 8, 21])
@pytest.mark.parametrize("filled", [0, 0.1, 1])
def test_a_dense_product_equals_scipys(rows, filled):
    random = np.random.default_rng(0)
    left = (random.normal(size=(rows, 9)) * (random.random((rows, 9)) < filled)).astype(np.float32)
    right = (random.normal(size=(9, 5)) * (random.random((9, 5)) < 0.4)).astype(np.float32)
    assert dense_product(sparse.csr_array(left), sparse.csr_array(right)) == pytest.approx(left @ right, abs=1e-5)
