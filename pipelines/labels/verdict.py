"""One answer of a classifier. Apart from the labeller, so that naming the type loads no model code."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Verdict:
    """A category that the model accepts for a page."""

    path: tuple[str, ...]
    """The category, from the top of the tree down."""
    score: float
    """From 0 to 1."""
    terms: tuple[str, ...]
    """The terms that speak most for the category, strongest first."""
