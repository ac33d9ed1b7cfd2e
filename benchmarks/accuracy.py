"""Accuracy beside a plain SVM, calibration of entry and inner pages, and second categories, over a corpus's folds.

usage: uv run --with scikit-learn python benchmarks/accuracy.py CORPUS [--kinds]

The tested fold stays in the store with no labels. --kinds labels the pages of company sites by what their file names
say they are, and hides their addresses. That gives labels which differ within a site, so that links mislead.
"""

import argparse
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from trials import Case, answers, open_trial

from classifiers.documents import Guess
from classifiers.evaluation.metrics import Answer, reliability, summarise

KINDS = {
    "news": "news|press|whatsnew|^nr|^new$",
    "about": "about|company|profile|mission|overview|history|^corp$",
    "contact": "contact|feedback|mail|guest|comment|request",
    "search": "search|map|^toc",
    "products": "prod|servic",
    "jobs": "employ|job|career",
    "legal": "legal|copyr|disclaim",
    "investors": "invest|financ|stock|share|^ir$",
}


def by_kind(case: Case) -> Case:
    name = case.document.url.rstrip("/").rpartition("/")[2].partition(".")[0].lower()
    kinds = [(kind,) for kind, pattern in KINDS.items() if not case.paths and re.search(pattern, name)]
    return replace(case, document=replace(case.document, url=""), paths=tuple(kinds[:1]))


def svm(taught: Sequence[Case], test: Sequence[Case]) -> list[Answer]:
    """TF-IDF of each page's own terms, as shiwake cuts them, without tag weights."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    def words(case: Case) -> list[str]:
        terms = case.document.terms
        return [term for term, count in zip(terms.terms, terms.counts, strict=True) for _ in range(int(count))]

    paths = sorted({case.paths[0] for case in taught})
    peer = make_pipeline(TfidfVectorizer(analyzer=words, sublinear_tf=True), LinearSVC(random_state=0))
    guessed = peer.fit(taught, [paths.index(case.paths[0]) for case in taught]).predict(test)
    return [Answer("", "", case.paths, [Guess(paths[at], 1)]) for case, at in zip(test, guessed, strict=True)]


def report(title: str, found: Sequence[Answer]) -> None:
    overall = summarise(found)
    print(
        f"{title}: {overall.pages} pages, hF {100 * overall.hierarchical.f1:.1f}, "
        f"no category {100 * (1 - overall.coverage):.1f}%, calibration error {reliability(found).error:.3f}"
    )


def report_second_categories(found: Sequence[Answer]) -> None:
    """A further guess is right if the page is in or below it. A further category counts once another is found too."""
    further = [guess.path in answer.nodes()[0] for answer in found for guess in answer.guesses[1:]]
    recalls = []
    for depth in None, 1:
        pairs = [[{path[:depth] for path in paths} for paths in (each.paths, each.predicted)] for each in found]
        hits = sum(max(len(true & guessed) - 1, 0) for true, guessed in pairs)
        recalls.append(hits / max(sum(len(true) - 1 for true, _ in pairs), 1))
    precision = sum(further) / max(len(further), 1)
    print(f"second categories: precision {precision:.2f}, recall {recalls[0]:.2f}, at the top level {recalls[1]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--kinds", action="store_true")
    args = parser.parse_args()
    listed, inner, peer = [], [], []
    with open_trial(args.corpus) as trial:
        if args.kinds:
            trial = replace(trial, cases=list(map(by_kind, trial.cases)))
        for fold in sorted({case.fold for case in trial.labelled}):
            test, taught = ([case for case in trial.labelled if (case.fold == fold) == side] for side in (True, False))
            # Under --kinds, the other pages are of kinds that the tree lacks, or of its kinds under other file names.
            model = trial.model(taught, others=not args.kinds)
            listed += answers(model, test)
            peer += svm(taught, test)
            sites = {} if args.kinds else {case.document.site: case.paths for case in test}
            others = (case for case in trial.cases if not case.paths and case.document.site in sites)
            inner += answers(model, [replace(case, paths=sites[case.document.site]) for case in others])
    print(f"SVM: hF {100 * summarise(peer).hierarchical.f1:.1f}")
    report("labelled pages", listed)
    if inner:
        report("inner pages, against their site's label", inner)
    if any(len(answer.paths) > 1 for answer in listed):
        report_second_categories(listed)
    print(f"the last fold learnt {model.emphasis}")


if __name__ == "__main__":
    main()
