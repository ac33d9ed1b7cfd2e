"""Train one model on a large generated directory, and time training and labelling.

    python benchmarks/large_tree.py [--pages 100000] [--categories 3000] [--terms 200] [--folds]

Words follow Zipf's law. A few on each page come from the topics of its category and that category's
ancestors, and siblings share topic words, so the leaves are hard to tell apart. The accuracy shows that the
model learned something; it says nothing about real pages. Exits with 1 if a target is missed.
"""

import argparse
import resource
import sys
import time
from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from classifiers.arrays import Indices
from classifiers.documents import CategoryPath, Document, Example, Guess, Terms
from classifiers.model import Model
from classifiers.names.queries import Name
from classifiers.training import train
from classifiers.tree import Tree, lineage

MAX_MINUTES, MAX_GIGABYTES, MIN_RATE = 7.6, 4, 500
WORDS, TOPIC_WORDS, TOPIC_SHARE = 400_000, 60, 0.03


class Directory:
    """A three-level tree whose categories differ widely in size."""

    def __init__(self, categories: int, terms: int, linked: int) -> None:
        random = np.random.default_rng(0)
        names = [f"c{number}" for number in range(int(np.ceil(categories ** (1 / 3))))]
        self.paths: list[CategoryPath] = list(islice(product(names, repeat=3), categories))
        self._terms, self._linked = terms, linked
        self._words = np.array([f"w{number}" for number in range(WORDS)], object)
        sizes = random.lognormal(sigma=1, size=categories)
        self._shares = np.cumsum(sizes / sizes.sum())
        self._topics: dict[CategoryPath, Indices] = {(): np.arange(300, 60_000)}
        pools = dict(self._topics)
        for node in sorted({node for path in self.paths for node in lineage(path)}):
            self._topics[node] = random.choice(pools[node[:-1]], TOPIC_WORDS)
            pools[node] = random.choice(pools[node[:-1]], len(pools[node[:-1]]) // 10)

    def examples(self, total: int, seed: int, every_category: bool = False) -> Iterator[Example]:
        random = np.random.default_rng(seed)
        for number in range(total):
            in_turn = every_category and number < len(self.paths)
            path = self.paths[number if in_turn else np.searchsorted(self._shares[:-1], random.random())]
            own, *linked = (self._page(path, random) for _ in range(1 + self._linked))
            site, title = f"site{seed}-{number}.example", " ".join(own.terms[-3:])
            yield Example(Document(f"http://{site}/", site, title, " ".join(own.terms[::4]), own, linked), (path,))

    def _page(self, path: CategoryPath, random: np.random.Generator) -> Terms:
        length = int(self._terms * random.uniform(0.4, 1.8))
        common = (WORDS ** random.uniform(0.2, 1, length)).astype(int)
        topical = [random.choice(self._topics[node], random.poisson(TOPIC_SHARE * length)) for node in lineage(path)]
        words, counts = np.unique(np.concatenate([common, *topical]), return_counts=True)
        return Terms(self._words[words].tolist(), counts.astype(float).tolist())


def hierarchical_f1(examples: list[Example], predictions: list[list[Guess]]) -> float:
    shared = sizes = 0
    for example, guesses in zip(examples, predictions, strict=True):
        truth, guessed = set(lineage(example.paths[0])), {node for each in guesses for node in lineage(each.path)}
        shared, sizes = shared + len(truth & guessed), sizes + len(truth) + len(guessed)
    return 200 * shared / sizes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--categories", type=int, default=3000)
    parser.add_argument("--terms", type=int, default=200, help="about how many distinct terms a page has")
    parser.add_argument("--linked", type=int, default=0, help="linked pages for each page")
    parser.add_argument("--batch", type=int, default=100, help="pages labelled in one call")
    parser.add_argument("--folds", action="store_true", help="also predict every page from the other folds")
    args = parser.parse_args()
    directory = Directory(args.categories, args.terms, args.linked)

    start, cpu_start = time.perf_counter(), time.process_time()
    examples = directory.examples(args.pages, seed=1, every_category=True)
    names = {node: Name(node[-1], node[-1:]) for node in Tree(directory.paths).nodes}
    unlabelled = (example.document for example in directory.examples(min(args.pages, 5000), seed=3))
    data = train(examples, quick=not args.folds, names=names, unlabelled=unlabelled).model.to_bytes()
    minutes, cpu_minutes = (time.perf_counter() - start) / 60, (time.process_time() - cpu_start) / 60
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)

    model, tests = Model.from_bytes(data), list(directory.examples(4000, seed=2))
    documents = [example.document for example in tests]
    start, cpu_start = time.perf_counter(), time.process_time()
    batches = (documents[at : at + args.batch] for at in range(0, len(documents), args.batch))
    predictions = [guesses for batch in batches for guesses in model.predict(batch)]
    rate, cpu_rate = len(tests) / (time.perf_counter() - start), len(tests) / (time.process_time() - cpu_start)

    print(f"{args.pages:,} pages in {len(model.categories):,} categories; the model is {len(data) / 1e6:.0f} MB")
    print(f"training   {minutes:.1f} min, {cpu_minutes:.1f} of processor time (target {MAX_MINUTES})")
    print(f"memory     {gigabytes:.2f} GB (target {MAX_GIGABYTES})")
    print(f"labelling  {rate:,.0f} pages a second, {cpu_rate:,.0f} by processor time (target {MIN_RATE:,})")
    print(f"hierarchical F1 on new pages {hierarchical_f1(tests, predictions):.1f}")
    return int(minutes > MAX_MINUTES or gigabytes > MAX_GIGABYTES or rate < MIN_RATE)


if __name__ == "__main__":
    sys.exit(main())
