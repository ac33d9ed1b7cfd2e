"""The default classifier: one sparse linear function for each category."""

from typing import Self

import msgspec
import numpy as np
from scipy import sparse

from classifiers.arrays import Floats, PackedSparse, Sparse
from classifiers.batch import Batch
from classifiers.plugin import Classifier, Options, TrainingSet
from classifiers.tree import Tree


class Linear(Classifier[Options]):
    sharpness = 10.0

    def __init__(self, weights: Sparse) -> None:
        self._weights = weights

    @classmethod
    def train(cls, examples: TrainingSet, options: Options) -> Self:
        vectors = examples.pages.vectors
        residual = examples.tree.mark_categories(examples.paths).toarray()
        dual, direction = np.zeros_like(residual), residual.copy()
        for _ in range(12):
            image = vectors @ (vectors.T @ direction) + direction
            before = (residual**2).sum(0) + 1e-20
            step = before / ((direction * image).sum(0) + 1e-20)
            dual += step * direction
            residual -= step * image
            direction = residual + (residual**2).sum(0) / before * direction
        return cls(sparse.csr_array(vectors.T @ dual))

    def score(self, pages: Batch) -> Floats:
        return np.asarray((pages.vectors @ self._weights).toarray())

    def to_bytes(self) -> bytes:
        return msgspec.msgpack.encode(PackedSparse.of(self._weights))

    @classmethod
    def from_bytes(cls, data: bytes, tree: Tree) -> Self:
        return cls(msgspec.msgpack.decode(data, type=PackedSparse).unpack())
