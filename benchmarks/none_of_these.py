"""Leaves each top-level branch out of training in turn, and counts the pages that get no category.

usage: none_of_these.py CORPUS [--branches N] [--foreign CORPUS]

One fold of the other branches is held out too. Those pages and the missing branch are either in the store with no
label, as in a crawl, or first seen after training. The foreign corpus should be in another language.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from trials import Case, answers, open_trial

from classifiers.model import Model

# Of the pages. A larger branch would leave too little to train on.
LARGEST_BRANCH = 0.5


def refused(model: Model, cases: Sequence[Case]) -> float:
    return 100 * fmean(not answer.guesses for answer in answers(model, cases))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--branches", type=int, help="only so many, spread evenly over their sizes")
    parser.add_argument("--foreign", type=Path)
    args = parser.parse_args()
    with open_trial(args.corpus) as trial:
        cases, folds = trial.labelled, sorted({case.fold for case in trial.labelled})
        sizes = Counter(case.paths[0][0] for case in cases if len({path[0] for path in case.paths}) == 1)
        branches = [name for name, size in sizes.most_common() if size <= LARGEST_BRANCH * len(cases)]
        count = min(args.branches or len(branches), len(branches))
        print("in the store: refused  others lost   seen later: refused  others lost   branch")
        rows = []
        for turn in range(count):
            branch, fold = branches[turn * len(branches) // count], folds[turn % len(folds)]
            missing = [case for case in cases if all(path[0] == branch for path in case.paths)]
            others = [case for case in cases if all(path[0] != branch for path in case.paths)]
            test, taught = ([case for case in others if (case.fold == fold) == side] for side in (True, False))
            models = [trial.model(taught, others=stored) for stored in (True, False)]
            rows.append([refused(model, part) for model in models for part in (missing, test)])
            print("{:21.1f} {:12.1f} {:21.1f} {:12.1f}".format(*rows[-1]), f"  {branch} ({len(missing)})", flush=True)
        print("{:21.1f} {:12.1f} {:21.1f} {:12.1f}   mean".format(*map(fmean, zip(*rows, strict=True))))
    if args.foreign:
        with open_trial(args.foreign) as foreign:
            print(f"foreign pages refused: {refused(models[0], foreign.cases):.1f}")


if __name__ == "__main__":
    main()
