"""How many reviews does the queue need to reach a random order's accuracy? The corpus's labels play the reviewer.

usage: OMP_NUM_THREADS=1 review_order.py CORPUS [--start names listings] [--seeds N] [--names FILE]

CORPUS and FILE are as for few_examples.py. The store starts with a tree of names and no examples, or with a few
listings of which some are wrong. Accuracy is hierarchical F1 on sites that are not in the store.
"""

import argparse
import json
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from trials import open_trial

from classifiers.arrays import Floats
from classifiers.documents import CategoryPath, Example
from classifiers.evaluation import metrics
from classifiers.model import Model
from classifiers.names.queries import Name
from classifiers.training import Training, train
from pipelines.labels.page_labels import Labels
from pipelines.reviewing.order import Candidate, assess, in_order

TESTED, LISTED, CORRUPTED = 0.3, 0.15, 0.2
MOST_TESTED = 1000


class Standing(NamedTuple):
    accuracy: float
    wrong_listings: int


@dataclass
class Simulation:
    """A store's pages by key, and its labels so far."""

    pages: Mapping[str, Example]
    names: Mapping[CategoryPath, Name]
    listed: Mapping[str, tuple[CategoryPath, ...]]
    reviewed: list[str] = field(default_factory=list)

    @property
    def labels(self) -> dict[str, tuple[CategoryPath, ...]]:
        return {**self.listed, **{key: self.pages[key].paths for key in self.reviewed}}

    def train(self) -> Training:
        labels = self.labels
        examples = (Example(self.pages[key].document, paths) for key, paths in labels.items())
        unlabelled = (page.document for key, page in self.pages.items() if key not in labels)
        # Only listings need the held-out predictions of a full training.
        return train(examples, quick=not self.listed, names=self.names, unlabelled=unlabelled)

    def queue(self, training: Training) -> list[str]:
        waiting, known = sorted(self.pages.keys() - self.reviewed), set(training.model.categories)
        guesses = dict(zip(waiting, training.model.predict([self.pages[key].document for key in waiting]), strict=True))
        guesses.update(zip(self.labels, training.held_out, strict=False))
        candidates = []
        for key in waiting:
            labels = Labels(self.listed[key], "listed") if key in self.listed else Labels()
            site = self.pages[key].document.site
            candidates.append(Candidate(key, site, key in self.listed, *assess(labels, guesses[key], known)))
        return in_order(candidates, self.reviewed, lambda keys: (self.pages[key].document for key in keys))

    def standing(self, model: Model, tested: Sequence[Example]) -> Standing:
        wrong = sum(paths != self.pages[key].paths for key, paths in self.labels.items())
        return Standing(accuracy(model, tested), wrong)


def accuracy(model: Model, tested: Sequence[Example]) -> float:
    guesses = model.predict([each.document for each in tested])
    answers = [
        metrics.Answer(each.document.site, "", each.paths, said) for each, said in zip(tested, guesses, strict=True)
    ]
    return 100 * metrics.summarise(answers).hierarchical.f1


def simulate(
    corpus: Sequence[Example], names: Mapping[CategoryPath, Name], start: str, seed: int, given: argparse.Namespace
) -> Iterator[Standing]:
    """The queue's standing at the start and after each round, and last a random order's after as many reviews."""
    chance = random.Random(seed)
    sites = sorted({each.document.site for each in corpus})
    held, shuffled = set(chance.sample(sites, round(TESTED * len(sites)))), chance.sample(corpus, len(corpus))
    pool, tested = ([each for each in shuffled if (each.document.site in held) == side] for side in (False, True))
    pages, tested = {each.document.url: each for each in pool[: given.pages]}, tested[:MOST_TESTED]
    listed = {} if start == "names" else {key: pages[key].paths for key in list(pages)[: round(LISTED * len(pages))]}
    categories = sorted({path for each in pages.values() for path in each.paths})
    for key in list(listed)[: round(CORRUPTED * len(listed))]:
        listed[key] = (chance.choice([path for path in categories if path not in pages[key].paths]),)
    if listed:
        names = {node: replace(name, needs_examples=True) for node, name in names.items()}
    store = Simulation(pages, names, listed)
    for left in range(given.rounds, -1, -1):
        training = store.train()
        yield store.standing(training.model, tested)
        if left:
            store.reviewed += store.queue(training)[: given.step]
    store.reviewed = chance.sample(list(pages), len(store.reviewed))
    yield store.standing(store.train().model, tested)


def reviews_needed(accuracies: Floats, step: int) -> float:
    """Where the queue's mean curve first reaches the random order's last accuracy; infinity if it does not."""
    *curve, goal = accuracies.mean(axis=0)
    for number, reached in enumerate(curve):
        if reached >= goal:
            return step * (number - (reached - goal) / (reached - curve[number - 1])) if number else 0
    return np.inf


def report(start: str, runs: Floats, step: int) -> str:
    """`runs` has standings by seed. The interval comes from resampling the seeds."""
    accuracies, wrong, seeds = runs[:, :, 0], runs[:, :, 1].mean(axis=0), len(runs)
    resampled = [
        reviews_needed(accuracies[rows], step) for rows in np.random.default_rng(0).choice(seeds, (2000, seeds))
    ]
    low, high = np.quantile(resampled, [0.025, 0.975], method="nearest")
    means, gains = accuracies.mean(axis=0), accuracies[:, -2] - accuracies[:, -1]
    cells = [
        start,
        *(f"{means[at]:.1f}" for at in (0, -1, -2)),
        f"{gains.mean():+.1f} ± {gains.std() / max(1, seeds - 1) ** 0.5:.1f}",
        f"{reviews_needed(accuracies, step):.0f} ({low:.0f} to {high:.0f})",
        f"{wrong[0]:.0f}, {wrong[-1]:.0f}, {wrong[-2]:.0f}",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--start", nargs="+", choices=["names", "listings"], default=["names", "listings"])
    parser.add_argument("--names", type=Path)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--pages", type=int, default=1500, help="the most in the store")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--step", type=int, default=40, help="reviews between two trainings")
    given = parser.parse_args()
    with open_trial(given.corpus, json.loads(given.names.read_text("utf-8")) if given.names else {}) as trial:
        corpus = [Example(case.document, case.paths) for case in trial.labelled if len(case.document.terms.terms)]
        names = trial.names(path for each in corpus for path in each.paths)
    print(f"hF after {given.rounds * given.step} reviews, over {given.seeds} seeds")
    print(
        "| Start | At first | Random | Queue | Gain ± standard error | Reviews needed to reach random's accuracy "
        "(95% interval) | Wrong listings: at first, random, queue |\n|---" + "|--:" * 6 + "|"
    )
    for start in given.start:
        runs = np.array([list(simulate(corpus, names, start, seed, given)) for seed in range(given.seeds)])
        print(report(start, runs, given.step), flush=True)


if __name__ == "__main__":
    main()
