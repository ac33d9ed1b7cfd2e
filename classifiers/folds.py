"""Cross-validation by site. The same folds give the calibration and the held-out predictions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import msgspec
import numpy as np

from classifiers.arrays import Flags, Indices
from classifiers.batch import Batch
from classifiers.calibration import Calibration
from classifiers.calibration_fit import HeldOutScores, fit_blend, fit_correction, fit_stretch
from classifiers.corpus import FOLDS, ExampleMatrix
from classifiers.documents import Guess
from classifiers.evidence import Evidence
from classifiers.model import Model
from classifiers.novelty import LOST_SHARE, LOST_SHARE_IF_SHOWN, NoveltyThresholds
from classifiers.outliers_fit import FEWEST_PAGES
from classifiers.plugin import site_group_sizes
from classifiers.threads import in_threads

# A calibration has a dozen parameters, so a sample is plenty.
CALIBRATION_PAGES_PER_FOLD = 600
# How freely one kind of page may move the weights, beside all kinds together.
OWN_SAY = 0.3


@dataclass(frozen=True, slots=True)
class Fold:
    """One fold's model, and the rows that were held out from it."""

    model: Model
    rows: Indices
    """The corpus rows of the pages that the model did not see. Descriptions are never tested."""
    inner_rows: Indices
    """Those of the unlabelled pages that inherit their categories from them."""
    taught: Flags
    """For each category, whether the model saw a real example of it."""

    def pages(self, corpus: ExampleMatrix) -> Batch:
        return Batch(corpus.counts, self.rows, self.model.vocabulary)


@dataclass(frozen=True, slots=True)
class Split:
    """The rows that one fold's model may learn from, and those that test it."""

    labelled: Indices
    unlabelled: Indices
    hidden: Indices
    hidden_inner: Indices

    def fold(self, corpus: ExampleMatrix, model: Model) -> Fold:
        taught = model.tree.mark_categories([corpus.paths[row] for row in self.labelled]).sum(axis=0) > 0
        return Fold(model, self.hidden, self.hidden_inner, taught)


def hold_out_sites(corpus: ExampleMatrix, labelled: Indices, unlabelled: Indices) -> Iterator[Split]:
    """A held-out site's pages are among neither the labelled nor the unlabelled rows."""
    fold_of, inner = corpus.folds, corpus.inner_rows
    for number in range(FOLDS):
        seen = labelled[fold_of[labelled] != number]
        hidden = corpus.page_rows[fold_of[corpus.page_rows] == number]
        if (len(seen) or corpus.named) and len(hidden):
            others = unlabelled[~np.isin(corpus.sites[unlabelled], corpus.sites[hidden])]
            yield Split(seen, others, hidden, inner[fold_of[inner] == number])


def calibrate(corpus: ExampleMatrix, folds: Sequence[Fold], model: Model, threads: int) -> Calibration:
    kinds = [*_trials_by_context(corpus, [(fold, fold.rows) for fold in folds], threads)]
    if corpus.inherited:
        rows = [(fold, np.concatenate([fold.inner_rows, fold.rows[fold.pages(corpus).is_inner]])) for fold in folds]
        kinds += _trials_by_context(corpus, rows, threads)
    # All kinds of page together set the weights, and each kind then adjusts them.
    scales = np.array(model.plugin.view_weights)
    common = fit_blend([*chain(*kinds)], model.calibration.alone, scales)
    blends = [fit_blend(trials, common, OWN_SAY * scales) for trials in kinds]
    blended = [(blend, trial) for blend, trials in zip(blends, kinds, strict=True) for trial in trials]
    alone, with_links, *inner = blends
    lost_share = LOST_SHARE_IF_SHOWN if len(corpus.unlabelled_rows) >= FEWEST_PAGES else LOST_SHARE
    # One site's pages are so alike that floors fitted to them would turn every other site away.
    evidence = [] if corpus.one_site else [[trial.evidence for trial in trials] for trials in kinds]
    floors = NoveltyThresholds.fit(evidence, alone.view_weights, lost_share)
    rough = Calibration(
        alone, with_links, fit_stretch(blended, model.tree), floors, (inner[0], inner[1]) if inner else None
    )
    return msgspec.structs.replace(rough, correction=fit_correction(blended, rough, model.tree))


def _trials_by_context(
    corpus: ExampleMatrix, held_out: Sequence[tuple[Fold, Indices]], threads: int
) -> tuple[list[HeldOutScores], list[HeldOutScores]]:
    """Every page alone, and then those that have link context with it."""

    def try_fold(fold_and_rows: tuple[Fold, Indices]) -> tuple[list[HeldOutScores], list[HeldOutScores]]:
        fold, rows = fold_and_rows
        pages = Batch(corpus.counts, rows, fold.model.vocabulary)
        alone = _trials(corpus, fold, rows, pages.without_links())
        return alone, _trials(corpus, fold, rows[pages.with_links], pages.take(pages.with_links))

    found = in_threads(try_fold, held_out, threads)
    return [trial for alone, _ in found for trial in alone], [trial for _, linked in found for trial in linked]


def predict_held_out(
    corpus: ExampleMatrix, folds: Sequence[Fold], calibration: Calibration, threads: int
) -> list[list[Guess]]:
    def predict(fold: Fold) -> Iterator[tuple[int, list[Guess]]]:
        guesses = replace(fold.model, calibration=calibration).predict(fold.pages(corpus))
        return zip(fold.rows.tolist(), guesses, strict=True)

    by_row = dict(chain(*in_threads(predict, folds, threads)))
    return [by_row.get(row, []) for row in corpus.page_rows.tolist()]


def _trials(corpus: ExampleMatrix, fold: Fold, rows: Indices, pages: Batch) -> list[HeldOutScores]:
    """A sample of the pages as one trial, or as none if they can teach nothing."""
    if not len(rows):
        return []
    sample = np.random.default_rng(0).permutation(len(rows))[:CALIBRATION_PAGES_PER_FOLD]
    model = fold.model
    # No held-out page is in a category that has only a name, so the fit would learn to rule such categories out.
    evidence = Evidence.gather(model.plugin, pages.take(sample), model.category_sizes * fold.taught)
    paths = [corpus.truth(row) for row in rows[sample]]
    truth = model.tree.mark_categories(paths).toarray()
    importance = site_group_sizes(corpus.sites[rows[sample]], paths) ** -model.emphasis.site_discount
    # The final model has seen every category, so one that this fold lacks says nothing about it.
    truth *= evidence.category_sizes > 0
    usable = truth.any(axis=1) & (evidence.known_terms > 0)
    return (
        [HeldOutScores(evidence.only(usable), truth[usable], importance[usable], model.companions)]
        if usable.any()
        else []
    )
