"""A trained classifier with all that the host needs around it."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import msgspec
import numpy as np

from classifiers.arrays import pack, unpack
from classifiers.batch import Batch
from classifiers.counting import CountsBuilder
from classifiers.decisions import decide
from classifiers.documents import CategoryPath, Document, Guess
from classifiers.errors import ShiwakeError
from classifiers.plugin import Classifier
from classifiers.registry import find_classifier
from classifiers.tree import Tree
from classifiers.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Model:
    classifier: str
    plugin: Classifier[Any]
    tree: Tree
    vocabulary: Vocabulary

    @property
    def categories(self) -> tuple[CategoryPath, ...]:
        return self.tree.categories

    def predict(self, documents: Sequence[Document]) -> list[list[Guess]]:
        builder = CountsBuilder(self.vocabulary.numbers, self.plugin.reads_text)
        for document in documents:
            builder.add(document)
        return self.label(Batch(builder.build(len(self.vocabulary)), self.vocabulary))

    def label(self, pages: Batch) -> list[list[Guess]]:
        odds = np.exp(self.plugin.sharpness * self.plugin.score(pages))
        guesses = decide(odds / odds.sum(axis=1, keepdims=True) @ self.tree.category_lineages, self.tree)
        known = set(pages.has_terms)
        return [each if row in known else [] for row, each in enumerate(guesses)]

    def to_bytes(self) -> bytes:
        vocabulary = self.vocabulary
        parts = (
            self.classifier,
            self.plugin.to_bytes(),
            self.categories,
            vocabulary.terms,
            pack(vocabulary.rarity),
        )
        return zlib.compress(msgspec.msgpack.encode(parts), 1)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            name, state, paths, terms, rarity = msgspec.msgpack.decode(zlib.decompress(data))
        except (zlib.error, ValueError) as error:
            raise ShiwakeError("The model is damaged. Run `shiwake train`.") from error
        tree = Tree(map(tuple, paths))
        return cls(
            name,
            find_classifier(name).from_bytes(state, tree),
            tree,
            Vocabulary(terms, unpack(rarity, len(terms))),
        )
