"""An evaluation with the pages behind its figures. Its folds are its own, so stored predictions give other counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from classifiers.documents import CategoryPath
from classifiers.evaluation import Evaluation
from classifiers.evaluation.metrics import Answer
from classifiers.evaluation.results import Category
from pipelines.clock import timestamp
from pipelines.corpus.standings import version_of
from pipelines.db.contract import Store
from pipelines.evaluating import evaluate_store
from pipelines.options import Options


@dataclass(frozen=True)
class Evaluated:
    figures: Evaluation
    answers: Sequence[Answer]
    started: str
    version: str
    """The state of the store when it started."""

    def confused(self, labelled: CategoryPath, predicted: CategoryPath) -> list[Answer]:
        return [answer for answer in self.answers if answer.confusion() == (labelled, predicted)]

    def in_category(self, path: CategoryPath, *, predicted: bool) -> tuple[list[Answer], list[Answer]]:
        """The pages that are labelled, or predicted, in or below it: those that the model got wrong, and the rest."""
        wrong: list[Answer] = []
        right: list[Answer] = []
        for answer in self.answers:
            true, guessed = answer.nodes()
            if path in (guessed if predicted else true):
                (right if path in true & guessed else wrong).append(answer)
        return wrong, right

    def below(self, path: CategoryPath, levels: int) -> list[Category]:
        depths = range(len(path) + 1, len(path) + levels + 1)
        return [each for each in self.figures.categories if each.path[: len(path)] == path and len(each.path) in depths]


def evaluate_with_pages(store: Store, options: Options, quick: bool, progress: Callable[[str], None]) -> Evaluated:
    started, version, answers = timestamp(), version_of(store), list[Answer]()
    (figures,) = evaluate_store(store, options, quick=quick, progress=progress, answered=answers.extend)
    return Evaluated(figures, answers, started, version)
