"""Cross-validation by site. The same folds give the calibration and the held-out predictions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from classifiers.arrays import Flags, Indices
from classifiers.batch import Batch
from classifiers.calibration import Calibration
from classifiers.calibration_fit import HeldOutScores, fit_blend, fit_stretch
from classifiers.corpus import ExampleMatrix
from classifiers.documents import Guess
from classifiers.evidence import Evidence
from classifiers.model import Model
from classifiers.novelty import NoveltyThresholds

FOLDS = 5
# A calibration has under ten parameters, so a sample is plenty.
CALIBRATION_PAGES_PER_FOLD = 600


@dataclass(frozen=True, slots=True)
class Fold:
    """One fold's model, and the rows that were held out from it."""

    model: Model
    rows: Indices
    """The corpus rows of the pages that the model did not see. Descriptions are never tested."""
    taught: Flags
    """For each category, whether the model saw a real example of it."""

    def pages(self, corpus: ExampleMatrix) -> Batch:
        return Batch(corpus.counts, self.rows, self.model.vocabulary)


def hold_out_sites(
    corpus: ExampleMatrix, labelled: Indices, fit: Callable[[Indices, Indices], Model]
) -> Iterator[Fold]:
    """`fit` takes labelled and unlabelled rows. A held-out site's pages are in neither."""
    fold_of, unlabelled = corpus.folds(FOLDS), corpus.unlabelled_rows
    for number in range(FOLDS):
        seen = labelled[fold_of[labelled] != number]
        hidden = corpus.page_rows[fold_of[corpus.page_rows] == number]
        if (len(seen) or corpus.named) and len(hidden):
            held_out = np.isin(corpus.sites[unlabelled], corpus.sites[hidden])
            model = fit(seen, unlabelled[~held_out])
            yield Fold(model, hidden, model.tree.mark_categories([corpus.paths[row] for row in seen]).sum(axis=0) > 0)


def calibrate(corpus: ExampleMatrix, folds: Sequence[Fold], model: Model) -> Calibration:
    alone_trials, link_trials = [], []
    for fold in folds:
        pages = fold.pages(corpus)
        alone_trials += _trials(corpus, fold, fold.rows, pages.without_links())
        link_trials += _trials(corpus, fold, fold.rows[pages.with_links], pages.take(pages.with_links))
    scales = model.plugin.view_weights
    alone = fit_blend(alone_trials, model.calibration.alone, scales)
    with_links = fit_blend(link_trials, alone, scales)
    blended = [(alone, trial) for trial in alone_trials] + [(with_links, trial) for trial in link_trials]
    # One site's pages are so alike that floors fitted to them would turn every other site away.
    kinds = [] if corpus.one_site else [[trial.evidence for trial in kind] for kind in (alone_trials, link_trials)]
    return Calibration(
        alone, with_links, fit_stretch(blended, model.tree), NoveltyThresholds.fit(kinds, alone.view_weights)
    )


def predict_held_out(corpus: ExampleMatrix, folds: Sequence[Fold], calibration: Calibration) -> list[list[Guess]]:
    by_row: dict[int, list[Guess]] = {}
    for fold in folds:
        guesses = replace(fold.model, calibration=calibration).label(fold.pages(corpus))
        by_row.update(zip(fold.rows.tolist(), guesses, strict=True))
    return [by_row.get(row, []) for row in corpus.page_rows.tolist()]


def _trials(corpus: ExampleMatrix, fold: Fold, rows: Indices, pages: Batch) -> list[HeldOutScores]:
    """A sample of the pages as one trial, or as none if they can teach nothing."""
    if not len(rows):
        return []
    sample = np.random.default_rng(0).permutation(len(rows))[:CALIBRATION_PAGES_PER_FOLD]
    model = fold.model
    # No held-out page is in a category that has only a name, so the fit would learn to rule such categories out.
    evidence = Evidence.gather(model.plugin, pages.take(sample), model.category_sizes * fold.taught)
    truth = model.tree.mark_categories([corpus.paths[row] for row in rows[sample]]).toarray()
    # The final model has seen every category, so one that this fold lacks says nothing about it.
    truth *= evidence.category_sizes > 0
    usable = truth.any(axis=1) & (evidence.known_terms > 0)
    return [HeldOutScores(evidence.only(usable), truth[usable])] if usable.any() else []
