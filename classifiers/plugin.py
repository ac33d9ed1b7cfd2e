"""What a classifier plugin is given, and what it must do.

A plugin turns pages into scores for each category. The host does the rest: link context, splits by
site, calibration, and the choice of how far down the tree to go.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Self, TypeVar

import msgspec
import numpy as np

from classifiers.arrays import Flags, Floats, Indices
from classifiers.batch import Batch
from classifiers.documents import CategoryPath, Guess
from classifiers.emphasis import Emphasis
from classifiers.topics import Topics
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
    names: Batch | None = None
    """Where there are pseudo-examples, a row for the name of each of `tree.categories`."""
    guessed: Flags | None = None
    """Where there are pseudo-examples, whether each row's category is a guess, not to be learnt by heart."""
    topics: Topics = field(default_factory=Topics.none)
    """Those of the labelled and the unlabelled pages, for a plugin that `reads_topics`."""
    emphasis: Emphasis = field(default_factory=Emphasis)

    @property
    def importance(self) -> Floats:
        """How much each row counts, given that one site's pages in a category are far from independent."""
        # A site's guessed pages take nothing from its real examples.
        sites = self.sites if self.guessed is None else 2 * self.sites + self.guessed
        importance = site_group_sizes(sites, self.paths) ** -self.emphasis.site_discount
        return importance if self.weights is None else importance * self.weights


def site_group_sizes(sites: Indices, paths: Sequence[Sequence[CategoryPath]]) -> Floats:
    """For each row, how many have its site and its categories."""
    groups = list(zip(sites.tolist(), map(tuple, paths), strict=True))
    sizes = Counter(groups)
    return np.array([sizes[group] for group in groups], np.float32)


@dataclass(frozen=True, slots=True)
class PseudoExamples:
    """How to read a plugin's scores while there are too few real examples to calibrate them on."""

    view_weights: tuple[float, ...]
    """Where calibration starts, in place of the plugin's own `view_weights`."""
    cosine_views: tuple[int, ...] = ()
    """The views, if any, that are cosines of a page and a category's terms. They tell a page that matches none."""


class Classifier(ABC, Generic[OptionsT]):
    """The base class of a plugin: it trains, scores batches of pages, and saves itself as bytes."""

    options_type: ClassVar[type[Options]] = Options
    reads_text: ClassVar[bool] = False
    """Whether to fill `Batch.texts`, which costs memory. Such a plugin is also asked about pages whose
    terms are all unknown."""
    reads_topics: ClassVar[bool] = False
    """Whether to fill `TrainingSet.topics`."""
    is_thread_safe: ClassVar[bool] = False
    """Whether several of its models may train or score at once, each in a thread of its own."""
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
