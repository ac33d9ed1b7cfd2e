import numpy as np
import pytest
from scipy import sparse

from classifiers import arrays
from classifiers.arrays import Columns, Multiplier


@pytest.mark.parametrize("rows", [0, 1, 8, 21])
@pytest.mark.parametrize("filled", [0, 0.1, 1])
def test_a_dense_product_equals_scipys(rows, filled, monkeypatch):
    monkeypatch.setattr(arrays, "CELLS_PICKED_AT_ONCE", 20)
    random = np.random.default_rng(0)
    left = (random.normal(size=(rows, 9)) * (random.random((rows, 9)) < filled)).astype(np.float32)
    # From empty rows to nearly full ones.
    shares = np.linspace(0, 0.9, 9)[:, None] ** 3
    right = (random.normal(size=(9, 50)) * (random.random((9, 50)) < shares)).astype(np.float32)
    product = Multiplier(sparse.csr_array(right)).product(sparse.csr_array(left))
    assert product == pytest.approx(left @ right, abs=1e-5)


@pytest.mark.parametrize("chosen", [[], [0], [3, 1], [4]])
def test_columns_are_those_that_indexing_takes(chosen):
    matrix = np.arange(10, dtype=np.float32).reshape(2, 5)
    taken = Columns(np.array(chosen, np.int32)).of(sparse.csr_array(matrix))
    assert taken.toarray().tolist() == matrix[:, chosen].tolist()
