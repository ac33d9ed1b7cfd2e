"""The conformance suite's small directory, and its means of watching a plugin."""

import pickletools
import random
import sys
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from classifiers.corpus import ExampleMatrix
from classifiers.documents import CategoryPath, Document, Example, Terms
from classifiers.plugin import TrainingSet
from classifiers.tree import Tree

# Real words, so that a pretrained model can pass too. Music is an inner category with pages of its own.
TOPICS: dict[CategoryPath, str] = {
    ("Food",): "food recipe cooking kitchen dinner soup 料理",
    ("Music",): "music concert melody song album musician 音楽",
    ("Music", "Jazz"): "music jazz saxophone swing bebop trumpet ジャズ",
    ("Music", "Opera"): "music opera soprano aria tenor libretto 歌劇",
    ("Sports", "Sumo"): "sports sumo wrestler ring bout yokozuna 相撲",
    ("Sports", "Tennis"): "sports tennis racket serve court volley テニス",
}


def page(text: str, site: str) -> Document:
    counts = Counter(text.split())
    terms = Terms(list(counts), [float(count) for count in counts.values()])
    return Document(f"https://{site}/", site, text.partition(" ")[0], text, terms)


def directory(seed: int = 0) -> list[Example]:
    """Six sites in each category, some with link context, and one that is in two categories."""
    chance = random.Random(seed)

    def about(paths: tuple[CategoryPath, ...], number: int) -> Example:
        words = [word for path in paths for word in chance.choices(TOPICS[path].split(), k=12)]
        document = page(" ".join([*words, "home"]), f"site{number}.example")
        return Example(document if number % 3 else replace(document, linked=[document.terms]), paths)

    filed = [*((path,) for path in TOPICS for _ in range(6)), (("Food",), ("Sports", "Sumo"))]
    return [about(paths, number) for number, paths in enumerate(filed)]


def lesson(examples: Sequence[Example], keep_text: bool) -> TrainingSet:
    """As in a fold, the tree has every category whether or not the examples do."""
    corpus, rows = ExampleMatrix.read(examples, keep_text), np.arange(len(examples))
    pages = corpus.batch(rows)
    return TrainingSet(Tree(TOPICS), pages, corpus.paths, corpus.sites)


def fingerprint(examples: TrainingSet) -> str:
    """Everything that a plugin can reach from its training set."""
    tree, pages = examples.tree, examples.pages
    # A batch caches its matrices, so only a new one shows a change in what they are made from.
    batches = pages, pages.take(np.arange(len(pages)))
    matrices = [matrix for batch in batches for matrix in (batch.counts, batch.vectors, batch.title_vectors)]
    cells = [matrix.toarray().tolist() for matrix in (*matrices, tree.node_lineages, tree.category_lineages)]
    arrays = [array.tolist() for array in (examples.sites, pages.vocabulary.rarity, tree.depths)]
    names = examples.paths, pages.vocabulary.terms, tree.categories, tree.node_numbers, tree.category_numbers
    return repr((cells, arrays, names))


def uses_pickle(data: bytes, load: Callable[[], object]) -> bool:
    """Whether `data` is a pickle, or loading it unpickles an object, however the pickle was wrapped."""
    events: list[str] = []
    # An audit hook cannot be removed, so this one stays, doing next to nothing.
    sys.addaudithook(lambda event, _: events.append(event) if event == "pickle.find_class" and not events else None)
    load()
    try:
        with warnings.catch_warnings(action="ignore"):
            *_, (_, _, stop) = pickletools.genops(data)
    except ValueError:
        return bool(events)
    return bool(events) or (stop == len(data) - 1 and len(data) > 1)
