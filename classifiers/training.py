"""Training a model, and predicting each example from the other sites."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count

import numpy as np

from classifiers.arrays import Indices
from classifiers.batch import Batch
from classifiers.counting import CountsBuilder
from classifiers.documents import Example, Guess
from classifiers.errors import ShiwakeError
from classifiers.model import Model
from classifiers.plugin import TrainingSet
from classifiers.registry import find_classifier, read_options
from classifiers.tree import Tree, most_specific
from classifiers.vocabulary import Vocabulary, inverse_frequency


@dataclass(frozen=True, slots=True)
class Training:
    model: Model
    held_out: list[list[Guess]]


def train(
    examples: Iterable[Example],
    classifier: str = "linear",
    options: Mapping[str, object] | None = None,
    quick: bool = False,
) -> Training:
    plugin = find_classifier(classifier)
    settings = read_options(plugin, options or {})
    numbers: dict[str, int] = defaultdict(count(1).__next__)
    builder = CountsBuilder(lambda terms: map(numbers.__getitem__, terms), plugin.reads_text)
    paths, names = [], []
    for example in examples:
        builder.add(example.document)
        paths.append(most_specific(example.paths))
        names.append(example.document.site)
    if not any(paths):
        raise ShiwakeError("There are no labelled pages to train on.")
    counts = builder.build(len(numbers) + 1)
    holders = np.bincount((counts.own + counts.linked + counts.further).indices, minlength=len(numbers) + 1)
    vocabulary = Vocabulary(["", *numbers], inverse_frequency(holders, len(paths)))
    pages, tree = Batch(counts, vocabulary), Tree(path for each in paths for path in each)
    sites = np.unique(names, return_inverse=True)[1]

    def fit(rows: Indices) -> Model:
        part = TrainingSet(tree, pages.take(rows), [paths[row] for row in rows], sites[rows])
        return Model(classifier, plugin.train(part, settings), tree, vocabulary)

    held_out: list[list[Guess]] = [] if quick else [[] for _ in paths]
    for fold in range(0 if quick or not sites.any() else 5):
        rows = np.flatnonzero(sites % 5 == fold)
        for row, guesses in zip(
            rows, fit(np.flatnonzero(sites % 5 != fold)).label(pages.take(rows)), strict=True
        ):
            held_out[row] = guesses
    return Training(fit(np.arange(len(paths))), held_out)
