"""Accuracy from category names alone, as examples arrive, and with examples for only half of the categories.

usage: few_examples.py CORPUS [--examples 0 1 3 10 all] [--fold N] [--names FILE]

One fold is tested. The examples are drawn from the others, and all other pages stay in the store with no label. FILE is
a JSON object that gives a category's name a second one, for a corpus whose labels are not in the language of its pages.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from trials import Case, answers, open_trial

from classifiers.documents import CategoryPath
from classifiers.evaluation import metrics


def draw(cases: Sequence[Case], most: float, categories: Collection[CategoryPath]) -> list[Case]:
    taken: Counter[CategoryPath] = Counter()
    chosen = []
    for case in random.Random(0).sample(cases, len(cases)):
        taken[case.paths[0]] += 1
        if taken[case.paths[0]] <= most and all(path in categories for path in case.paths):
            chosen.append(case)
    return chosen


def recall(found: Sequence[metrics.Answer], categories: Collection[CategoryPath]) -> float:
    """Of the pages in these categories, the percentage whose best guess is exactly right."""
    own = [answer for answer in found if answer.paths[0] in categories]
    return 100 * sum(bool(each.guesses) and each.guesses[0].path in each.paths for each in own) / max(len(own), 1)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--examples", nargs="+", default=["0", "1", "3", "10", "all"])
    parser.add_argument("--fold", type=int, default=0)
    parser.add_argument("--names", type=Path)
    args = parser.parse_args()
    with open_trial(args.corpus, json.loads(args.names.read_text("utf-8")) if args.names else {}) as trial:
        test, rest = ([case for case in trial.labelled if (case.fold == args.fold) == side] for side in (True, False))
        categories = sorted({path for case in trial.labelled for path in case.paths})
        taught, untaught = set(categories[::2]), set(categories[1::2])
        print("examples    hF  top level  no category  calibration error  recall: with examples  without")
        for count in args.examples:
            most = float("inf") if count == "all" else int(count)
            found = answers(trial.model(draw(rest, most, set(categories)), categories), test)
            overall = metrics.summarise(found)
            mixed = answers(trial.model(draw(rest, most, taught), categories), test) if most else found
            print(
                f"{count:>8} {100 * overall.hierarchical.f1:5.1f} {100 * overall.top_accuracy:10.1f} "
                f"{100 * (1 - overall.coverage):12.1f} {metrics.reliability(found).error:18.2f} "
                f"{recall(mixed, taught):22.0f} {recall(mixed, untaught):8.0f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
