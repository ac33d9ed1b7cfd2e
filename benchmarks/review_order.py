"""Does the review queue gain held-out accuracy faster than a random order? The corpus's labels play the reviewer.

OMP_NUM_THREADS=1 python benchmarks/review_order.py CORPUS.jsonl.xz
"""

import argparse
import lzma
import random
import time
from collections.abc import Iterator, Sequence
from statistics import mean, stdev

from classifiers.documents import CategoryPath, Document, Example, Guess, Terms
from classifiers.model import Model
from classifiers.training import train
from pipelines.analysis import Analyser
from pipelines.corpus.offline_analysis import content_of
from pipelines.formats.incoming import IncomingPage
from pipelines.formats.page_lines import read_page_lines
from pipelines.labels.page_labels import Labels
from pipelines.net.sites import site_of
from pipelines.options import Options
from pipelines.reviewing.order import Candidate, assess, in_order

TESTED, LISTED, CORRUPTED = 0.3, 0.15, 0.2
Known = dict[int, tuple[CategoryPath, ...]]


def read(path: str) -> Iterator[Example]:
    analyser = Analyser(Options())
    with (lzma.open if path.endswith(".xz") else open)(path, "rb") as file:
        for page in read_page_lines(file, path):
            if isinstance(page, IncomingPage) and page.labels:
                content, _ = content_of(page, analyser)
                vector = analyser.tokenizer.vector(content.spans)
                site, terms = page.site or site_of(page.url), Terms(vector.terms, vector.weights)
                if vector.terms:
                    yield Example(Document(page.url, site, content.title, content.text, terms), page.labels)


def fit(pool: Sequence[Example], known: Known) -> Model:
    return train((Example(pool[row].document, paths) for row, paths in sorted(known.items())), quick=True).model


def accuracy(model: Model, tested: Sequence[Example]) -> float:
    """How often the likeliest category is right, in percent."""
    columns = [model.tree.node_numbers[path] for path in model.categories]
    best = model.probabilities([each.document for each in tested])[:, columns].argmax(axis=1)
    return 100 * mean(model.categories[column] in each.paths for column, each in zip(best, tested, strict=True))


def queue(pool: Sequence[Example], known: Known, waiting: list[int], model: Model) -> list[int]:
    guesses: dict[int, list[Guess]] = {}

    def predict(by: Model, rows: list[int]) -> None:
        guesses.update(zip(rows, by.predict([pool[row].document for row in rows]), strict=True))

    predict(model, [row for row in waiting if row not in known])
    # Quick training keeps no held-out predictions, so each half of the sites judges the other's listings.
    half = set(sorted({pool[row].document.site for row in known})[::2])
    for side in (True, False):
        others = {row: paths for row, paths in known.items() if (pool[row].document.site in half) != side}
        predict(fit(pool, others), [row for row in waiting if row in known and row not in others])
    categories = set(model.categories)
    labels = {row: Labels(known[row], "listed") if row in known else Labels() for row in waiting}
    candidates = (
        Candidate(str(row), pool[row].document.site, *assess(labels[row], guesses[row], categories)) for row in waiting
    )
    return [int(key) for key in in_order(candidates)]


def simulate(corpus: Sequence[Example], seed: int, rounds: int, step: int) -> dict[str, list[tuple[float, int]]]:
    """For each order, the accuracy and the number of wrong listings left, at the start and after each round."""
    chance = random.Random(seed)
    sites = sorted({each.document.site for each in corpus})
    held = set(chance.sample(sites, round(TESTED * len(sites))))
    pool, tested = ([each for each in corpus if (each.document.site in held) == side] for side in (False, True))
    listed = {row: pool[row].paths for row in chance.sample(range(len(pool)), round(LISTED * len(pool)))}
    categories = sorted({path for each in pool for path in each.paths})
    for row in chance.sample(sorted(listed), round(CORRUPTED * len(listed))):
        listed[row] = (chance.choice([path for path in categories if path not in pool[row].paths]),)

    def measure(model: Model, known: Known) -> tuple[float, int]:
        return accuracy(model, tested), sum(paths != pool[row].paths for row, paths in known.items())

    first = fit(pool, listed)
    curves = {name: [measure(first, listed)] for name in ("queue", "random")}
    for name, curve in curves.items():
        known, model, waiting = dict(listed), first, chance.sample(range(len(pool)), len(pool))
        for _ in range(rounds):
            waiting = queue(pool, known, waiting, model) if name == "queue" else waiting
            known |= {row: pool[row].paths for row in waiting[:step]}
            waiting, model = waiting[step:], fit(pool, known)
            curve.append(measure(model, known))
    return curves


def spread(values: Sequence[float]) -> str:
    return f"{mean(values):.1f} ± {stdev(values) if len(values) > 1 else 0:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--step", type=int, default=40, help="reviews in a round")
    parser.add_argument("--seconds", type=float, default=70, help="begin no further seed after this much CPU time")
    given = parser.parse_args()
    corpus = list(read(given.corpus))
    runs = [simulate(corpus, 0, given.rounds, given.step)]
    while len(runs) < given.seeds and time.process_time() < given.seconds:
        runs.append(simulate(corpus, len(runs), given.rounds, given.step))
    print(f"{len(corpus):,} pages, {len(runs)} seeds, {time.process_time():.0f} s of CPU; mean ± standard deviation")
    print("| Reviews | Queue | Random | Difference | Seeds ahead | Wrong listings left, queue | Random |")
    print("|--:" * 7 + "|")
    for number in range(given.rounds + 1):
        ours, theirs = ([run[name][number] for run in runs] for name in ("queue", "random"))
        gains = [a[0] - b[0] for a, b in zip(ours, theirs, strict=True)]
        cells = [spread([each[0] for each in side]) for side in (ours, theirs)]
        cells += [spread(gains), f"{sum(gain > 0 for gain in gains)} of {len(runs)}"]
        cells += [spread([each[1] for each in side]) for side in (ours, theirs)]
        print(f"| {number * given.step} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
