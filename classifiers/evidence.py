"""A plugin's raw scores for some pages, with how many of each page's terms it knew."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from classifiers.arrays import Flags, Floats, Indices, row_sizes
from classifiers.batch import Batch
from classifiers.plugin import Classifier


@dataclass(frozen=True, slots=True)
class Evidence:
    """The input of calibration and of novelty detection."""

    views: Floats
    """The plugin's scores, by view, page and category."""
    known_terms: Floats
    """For each page. Infinite when the plugin reads text, and so needs none."""
    coverage: Floats
    category_sizes: Indices
    """How many examples of each category the plugin saw. A name counts as one, if it `knows_names`."""

    @classmethod
    def gather(cls, plugin: Classifier[Any], pages: Batch, category_sizes: Indices) -> Self:
        shape = len(plugin.view_weights), len(pages), len(category_sizes)
        views = np.asarray(plugin.score(pages), np.float32).reshape(shape)
        known = row_sizes(pages.vectors).astype(np.float32)
        if plugin.reads_text:
            known[[bool(title or text) for title, text in zip(pages.titles, pages.texts, strict=True)]] = np.inf
        return cls(views, known, pages.coverage, category_sizes + plugin.knows_names)

    def only(self, kept: Flags) -> "Evidence":
        return Evidence(self.views[:, kept], self.known_terms[kept], self.coverage[kept], self.category_sizes)

    def total(self, view_weights: tuple[float, ...]) -> Floats:
        """A model that was calibrated before its plugin gained further views gives those no weight."""
        return np.tensordot(np.array(view_weights, np.float32), self.views[: len(view_weights)], 1)
