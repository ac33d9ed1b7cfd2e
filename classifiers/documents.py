"""What goes into a classifier and what comes out. Cheap to import and to send between processes."""

from collections.abc import Sequence
from dataclasses import dataclass

CategoryPath = tuple[str, ...]
UNDETERMINED = "und"


@dataclass(frozen=True, slots=True)
class Terms:
    """Distinct terms with their tag-weighted counts. No IDF, which belongs to a model."""

    terms: Sequence[str]
    weights: Sequence[float]
    counts: Sequence[float] = ()
    """The counts without tag weights, where they are known. Training then learns which serve better."""


@dataclass(frozen=True, slots=True)
class Document:
    """A page as a classifier sees it."""

    url: str
    site: str
    title: str
    text: str
    terms: Terms
    linked: Sequence[Terms] = ()
    """The pages one link away, where they are known."""
    further: Sequence[Terms] = ()
    """The pages two links away."""
    language: str = UNDETERMINED


@dataclass(frozen=True, slots=True)
class Example:
    """A document with its true categories, for training."""

    document: Document
    paths: tuple[CategoryPath, ...]
    description: Terms | None = None
    """The directory's own title and blurb: it helps training, and is never a feature of a page under test."""


@dataclass(frozen=True, slots=True)
class Guess:
    """A predicted category and its score."""

    path: CategoryPath
    score: float
    """The estimated probability that the page belongs in this category or below it."""
