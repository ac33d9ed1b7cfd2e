"""The plugin. One view compares a page with the categories' names; the other is learnt from examples."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Self

import msgspec
import numpy as np

from classifiers.arrays import Floats, pack, strongest, unpack
from classifiers.batch import Batch
from classifiers.documents import CategoryPath
from classifiers.embedding.encoder import Encoder, load_encoder, locate
from classifiers.errors import ShiwakeError
from classifiers.plugin import Classifier, Options, TrainingSet
from classifiers.tree import Tree

RIDGE_PENALTY = 1.0
EXPLAINED_TERMS = 40
# Embedded in training and again in use, which shows whether the sentence model is still the same.
PROBE = "A directory of web sites. ウェブサイトの分類。"


class EmbeddingOptions(Options, frozen=True):
    model: Annotated[str, msgspec.Meta(min_length=1)] = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    """The name of a sentence-transformers model, or a folder that holds one."""


class _Saved(msgspec.Struct, frozen=True):
    model: str
    width: int
    probe: bytes
    weights: bytes
    offsets: bytes


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(Classifier[EmbeddingOptions]):
    """The `embedding` plugin."""

    options_type = EmbeddingOptions
    reads_text = True
    knows_names = True
    view_weights = (20.0, 8.0)

    tree: Tree
    model: str
    probe: Floats
    weights: Floats
    """By view, category and dimension."""
    offsets: Floats
    """By view and category."""

    @classmethod
    def train(cls, examples: TrainingSet, options: EmbeddingOptions) -> Self:
        tree, model = examples.tree, locate(options.model)
        encoder = load_encoder(model)
        nodes = encoder.embed([", ".join(node).replace("_", " ") for node in tree.nodes])
        names = tree.category_lineages @ nodes
        names /= np.maximum(np.linalg.norm(names, axis=1, keepdims=True), 1e-12)
        learnt, offsets = _fit_ridge(examples, encoder) or (np.zeros_like(names), np.zeros(len(names)))
        weights, offsets = np.stack([names, learnt]), np.stack([np.zeros_like(offsets), offsets])
        return cls(tree, model, encoder.embed([PROBE])[0], weights.astype(np.float32), offsets.astype(np.float32))

    def check_sources(self, options: Mapping[str, object]) -> None:
        # A sentence model names the Python classes that it is made of.
        default = EmbeddingOptions().model
        if self.model not in (default, locate(str(options.get("model", default)))):
            raise ShiwakeError(
                f"The model needs the sentence model {self.model!r}. "
                "If you trust that, name it as `model` in SHIWAKE_CLASSIFIER_OPTIONS."
            )

    def score(self, pages: Batch) -> Floats:
        vectors = self._embed(_texts(pages))
        return np.asarray(vectors @ self.weights.transpose(0, 2, 1) + self.offsets[:, None])

    def explain(self, page: Batch, path: CategoryPath) -> Mapping[int, float]:
        """The model reads sentences, so this is a hint: how the page's main terms score, each on its own."""
        terms = strongest(page.without_links().vectors, EXPLAINED_TERMS).indices.tolist()
        directions = np.einsum("v,vcd->cd", self.view_weights, self.weights)
        below = [category[: len(path)] == path for category in self.tree.categories]
        towards = directions[below].mean(axis=0) - directions.mean(axis=0)
        votes = self._embed([page.vocabulary.terms[term] for term in terms]) @ towards
        return dict(zip(terms, votes.tolist(), strict=True))

    def _embed(self, texts: list[str]) -> Floats:
        vectors = load_encoder(self.model).embed([PROBE, *texts])
        if vectors[0].shape != self.probe.shape or vectors[0] @ self.probe < 0.999:
            raise ShiwakeError(f"The sentence model {self.model!r} has changed since training. Run `shiwake train`.")
        return vectors[1:]

    def to_bytes(self) -> bytes:
        arrays = map(pack, (self.probe, self.weights, self.offsets))
        return msgspec.msgpack.encode(_Saved(self.model, len(self.probe), *arrays))

    @classmethod
    def from_bytes(cls, data: bytes, tree: Tree) -> Self:
        saved = msgspec.msgpack.decode(data, type=_Saved)
        views, categories = len(cls.view_weights), len(tree.categories)
        weights = unpack(saved.weights, views * categories * saved.width).reshape(views, categories, saved.width)
        offsets = unpack(saved.offsets, views * categories).reshape(views, categories)
        return cls(tree, saved.model, unpack(saved.probe, saved.width), weights, offsets)


def _texts(pages: Batch) -> list[str]:
    pairs = zip(pages.titles, pages.texts, strict=True)
    return [(text if text.startswith(title) else f"{title}\n{text}").strip() for title, text in pairs]


def _fit_ridge(examples: TrainingSet, encoder: Encoder) -> tuple[Floats, Floats] | None:
    """For each category, the mean of the functions of the nodes on its path, so that siblings share examples.

    The average page scores 0 everywhere, which leaves a category with no examples level with the others.
    """
    texts, tree = _texts(examples.pages), examples.tree
    rows = [row for row, text in enumerate(texts) if text]
    if not rows:
        return None
    vectors = encoder.embed([texts[row] for row in rows])
    centre = vectors.mean(axis=0)
    vectors -= centre
    sums = tree.mark_nodes([examples.paths[row] for row in rows]).T @ vectors
    nodes = np.linalg.solve(vectors.T @ vectors + RIDGE_PENALTY * np.eye(len(centre)), sums.T).T
    weights = tree.category_lineages @ nodes / np.array([[len(path)] for path in tree.categories])
    return weights, -weights @ centre
