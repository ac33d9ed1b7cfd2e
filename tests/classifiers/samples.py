"""Made-up pages whose words give their category away."""

import random
from collections import Counter
from collections.abc import Iterable

from classifiers.documents import CategoryPath, Document, Example, Guess, Terms
from classifiers.tree import lineage

JAZZ, OPERA = ("Arts", "Jazz"), ("Arts", "Opera")
JUDO, SUMO = ("Sports", "Judo"), ("Sports", "相撲")
LEAVES = (JAZZ, OPERA, JUDO, SUMO)


def terms(words: Iterable[str]) -> Terms:
    counts = Counter(words)
    return Terms(list(counts), [float(count) for count in counts.values()])


def topic(path: CategoryPath) -> list[str]:
    """The words of this very node, without its ancestors'."""
    return [f"{'/'.join(path)}{number}" for number in range(12)]


def words_about(*paths: CategoryPath, seed: object = 0) -> list[str]:
    chance = random.Random(f"{paths}{seed}")
    words = [word for path in paths for node in lineage(path) for word in chance.choices(topic(node), k=6)]
    return words + [f"filler{chance.randrange(40)}" for _ in range(6)]


def page(words: Iterable[str] = (), site: str = "new.example", title: str = "", **context) -> Document:
    return Document(f"http://{site}/", site, title, "", terms(words), **context)


def listings(*paths: CategoryPath, count: int = 10) -> list[Example]:
    """Pages on sites of their own, each filed under all of `paths`."""
    return [
        Example(page(words_about(*paths, seed=number), f"{paths}-{number}.example"), paths)
        for number in range(1, count + 1)
    ]


def directory(count: int = 10) -> list[Example]:
    return [example for path in LEAVES for example in listings(path, count=count)]


def paths_of(predictions: list[list[Guess]]) -> list[list[CategoryPath]]:
    return [[guess.path for guess in guesses] for guesses in predictions]
