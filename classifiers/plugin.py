"""What a classifier plugin is given, and what it must do.

A plugin turns pages into scores for each category. The host does the rest: link context, splits by
site, calibration, and the choice of how far down the tree to go.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Self, TypeVar

import msgspec

from classifiers.arrays import Floats, Indices
from classifiers.batch import Batch
from classifiers.documents import CategoryPath, Guess
from classifiers.tree import Tree


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """The base of a plugin's options. The host checks and converts what the user gave."""


OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True, slots=True)
class TrainingSet:
    """Read-only, with a row for each example. In a fold, some categories of the tree may have none.

    A directory's description of a listing is a row of its own, with the listing's paths and site.
    """

    tree: Tree
    pages: Batch
    paths: Sequence[Sequence[CategoryPath]]
    sites: Indices
    """A number for each site, or for each page if there is only one site.
    A plugin that holds examples out must keep a site's together."""
    weights: Floats | None = None
    """Where there are pseudo-examples, how much each row counts: 1 for a real example."""


@dataclass(frozen=True, slots=True)
class PseudoExamples:
    """How to read a plugin's scores while there are too few real examples to calibrate them on."""

    view_weights: tuple[float, ...]
    """Where calibration starts, in place of the plugin's own `view_weights`."""
    cosine_view: int | None = None
    """The view, if any, that is the cosine of a page and a category's examples. It tells a page that matches none."""


class Classifier(ABC, Generic[OptionsT]):
    """The base class of a plugin: it trains, scores batches of pages, and saves itself as bytes."""

    options_type: ClassVar[type[Options]] = Options
    reads_text: ClassVar[bool] = False
    """Whether to fill `Batch.texts`, which costs memory. Such a plugin is also asked about pages whose
    terms are all unknown."""
    knows_names: ClassVar[bool] = False
    """Whether it can score a category from its name alone. The tree may then have categories with no
    examples, and the training set may be empty."""
    pseudo_examples: ClassVar[PseudoExamples | None] = None
    """Set it to have the host add each category's name, and unlabelled pages that match it, as weighted
    examples. That is the other way to score a category with no examples."""
    view_weights: ClassVar[tuple[float, ...]] = (1.0,)
    """For each view that `score` gives, roughly the positive factor that turns it into log-odds.
    Calibration starts from these, and stays there when nothing can be held out."""

    @classmethod
    @abstractmethod
    def train(cls, examples: TrainingSet, options: OptionsT) -> Self: ...

    @abstractmethod
    def score(self, pages: Batch) -> Floats:
        """A row for each page and a column for each of `tree.categories`: finite, higher for likelier.

        A method with several kinds of evidence stacks one such view for each, and the host learns how far
        to trust them.
        """

    @abstractmethod
    def to_bytes(self) -> bytes: ...

    @classmethod
    @abstractmethod
    def from_bytes(cls, data: bytes, tree: Tree) -> Self:
        """Undo `to_bytes`, with no pickle. Raise ValueError if the data makes no sense."""

    def check_sources(self, options: Mapping[str, object]) -> None:
        """Raise ShiwakeError if scoring would load a file, service or module that the user's options do not name.

        It is called on a model from a file, which a stranger may have written.
        """

    def decide(self, pages: Batch) -> list[list[Guess]] | None:
        """Each page's categories, from a method with thresholds of its own; None leaves it to the host."""
        return None

    def explain(self, page: Batch, path: CategoryPath) -> Mapping[int, float]:
        """How much each term, by column, speaks for a node of the tree; empty if the method cannot say."""
        return {}
