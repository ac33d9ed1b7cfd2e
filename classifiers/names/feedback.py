"""Pseudo-relevance feedback: the unlabelled pages that best match a category make up for the examples it lacks.

Pages that hold a name bring in the terms that occur beside it, and those find pages that do not hold it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from classifiers.arrays import (
    Flags,
    Floats,
    Indices,
    Multiplier,
    Sparse,
    ranks_within,
    row_lengths,
    runs,
    strongest,
    unit_rows,
)

# A category with no examples takes this many unlabelled pages, and one with enough takes none.
MOST_PAGES, ENOUGH_EXAMPLES = 50, 5
# Of a real example, in the search for further pages.
FOUND_WEIGHT = 0.3
# Of likeness to the name, beside likeness to the category's pages.
NAME_WEIGHT = 0.5
# Of the second best category's score, held against a page when a category picks its best.
RIVAL_WEIGHT = 0.7
# Over the average page's likeness. Otherwise a word of boilerplate would bring in pages on any subject.
LEAST_LEAD = 0.015
PROFILE_TERMS = 500
CELLS_AT_ONCE = 2_000_000
NOWHERE = -1


@dataclass(frozen=True, slots=True)
class Feedback:
    """Unit vectors of the unlabelled pages, and of each category's name."""

    pages: Sparse
    names: Sparse

    def choose(self, example_sums: Sparse, sizes: Indices, untaught: Flags) -> Indices:
        """Each page's category, or NOWHERE. It takes two rounds; with more, categories drift from their names."""
        none = np.full(self.pages.shape[0], NOWHERE)
        room = MOST_PAGES - MOST_PAGES * sizes // ENOUGH_EXAMPLES
        chosen = self._round(example_sums, none, room // 2)
        if untaught.any() and sizes.any():
            # A bare name loses to any category with examples, so it finds its first pages against names alone.
            by_name = self._round(0 * example_sums, none, untaught * (MOST_PAGES // 2))
            chosen = np.where(by_name == NOWHERE, chosen, by_name)
        return self._round(example_sums, chosen, room)

    def _round(self, example_sums: Sparse, chosen: Indices, room: Indices) -> Indices:
        """Each category takes the clearest of the pages that it matches best, as far as it has room."""
        best, margins = self._best_matches(example_sums, chosen)
        return np.where((ranks_within(best, -margins) < room[best]) & (margins > 0), best, NOWHERE)

    def _best_matches(self, example_sums: Sparse, chosen: Indices) -> tuple[Indices, Floats]:
        found, categories = np.flatnonzero(chosen != NOWHERE), self.names.shape[0]
        weights = np.full(len(found), FOUND_WEIGHT, np.float32)
        members = sparse.csr_array((weights, (found, chosen[found])), shape=(len(chosen), categories))
        sums = (example_sums + members.T @ self.pages).tocsr()
        lengths = np.maximum(row_lengths(sums), 1e-6)
        profiles = (NAME_WEIGHT * self.names + unit_rows(strongest(sums, PROFILE_TERMS))).T.tocsr()
        # A category of common words is somewhat like every page, and would take them all.
        usual = np.asarray(self.pages.sum(axis=0) @ profiles) / len(chosen)
        best, margins, by_profiles = [], [], Multiplier(profiles)
        for run in runs(len(chosen), max(1, CELLS_AT_ONCE // categories)):
            # A page's likeness to itself is no reason to keep it.
            likeness = by_profiles.product(self.pages[run]) - members[run].toarray() / lengths
            leads = np.maximum(likeness - usual, 0)
            top, cells = leads.max(axis=1), (np.arange(len(run)), leads.argmax(axis=1))
            leads[cells] = 0
            best.append(cells[1])
            margins.append((top - RIVAL_WEIGHT * leads.max(axis=1)) * (top >= LEAST_LEAD))
        return np.concatenate(best), np.concatenate(margins)
