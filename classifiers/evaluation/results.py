"""What an evaluation found. Every share is from 0 to 1, and is 0 where there is nothing to divide by."""

from dataclasses import dataclass
from typing import Self

from classifiers.documents import CategoryPath


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


@dataclass(frozen=True, slots=True)
class Figures:
    """Precision, recall and F1, with the counts behind them."""

    precision: float
    recall: float
    f1: float
    correct: int
    predicted: int
    true: int

    @classmethod
    def of(cls, correct: int, predicted: int, true: int) -> Self:
        f1 = share(2 * correct, predicted + true)
        return cls(share(correct, predicted), share(correct, true), f1, correct, predicted, true)


@dataclass(frozen=True, slots=True)
class Summary:
    pages: int
    coverage: float
    """The share of pages that were given a category."""
    top_accuracy: float
    """The share of pages whose best prediction is under a right top-level category."""
    hierarchical: Figures
    """Over every node on the predicted and the true paths."""


@dataclass(frozen=True, slots=True)
class Bin:
    """The predictions with a score from `low` up to `high`."""

    low: float
    high: float
    predictions: int
    score: float
    accuracy: float


@dataclass(frozen=True, slots=True)
class Reliability:
    """How well scores match the share of predictions that are right."""

    error: float
    """The gap between mean score and accuracy, averaged over the bins by their size."""
    bins: tuple[Bin, ...]


@dataclass(frozen=True, slots=True)
class Point:
    threshold: float
    precision: float
    recall: float


@dataclass(frozen=True, slots=True)
class Curve:
    """Accepting every node whose probability reaches a threshold, from the highest threshold down."""

    depth: int | None
    """None for the nodes of all depths together."""
    points: tuple[Point, ...]


@dataclass(frozen=True, slots=True)
class Category:
    path: CategoryPath
    figures: Figures
    """Of the pages in this node or below it."""


@dataclass(frozen=True, slots=True)
class Language:
    code: str
    """Empty where the language is unknown."""
    summary: Summary


@dataclass(frozen=True, slots=True)
class Confusion:
    """How many pages of one category were predicted as another."""

    true: CategoryPath
    predicted: CategoryPath
    pages: int


@dataclass(frozen=True, slots=True)
class Difference:
    """Hierarchical F1 less that of another variant on the same sites, with its 95% margin."""

    against: str
    f1: float
    margin: float


@dataclass(frozen=True, slots=True)
class Evaluation:
    """All that the cross-validation of one variant measured."""

    name: str
    classifier: str
    options: dict[str, object]
    without: tuple[str, ...]
    folds: int
    sites: int
    overall: Summary
    margin: float
    """Half the 95% interval of hierarchical F1, with sites as the sample."""
    difference: Difference | None
    depths: tuple[Figures, ...]
    """With paths cut to one name, to two, and so on."""
    full_depth: Figures
    calibration: Reliability
    curves: tuple[Curve, ...]
    categories: tuple[Category, ...]
    languages: tuple[Language, ...]
    confusions: tuple[Confusion, ...]
