"""Documents as rows of term counts: eight bytes for each term of each page, however many pages stream by."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from classifiers.arrays import Indices, Sparse, runs
from classifiers.documents import Document, Terms
from classifiers.emphasis import Emphasis
from classifiers.fragments import lead_fragments, title_fragments
from classifiers.policy import DEFAULT_POLICY, Policy

TermNumbers = Callable[[Sequence[str]], Iterable[int]]
"""Gives each term's column; 0 for a term to leave out."""

# Bounds the memory of a listing whose links lead to dozens of long pages.
MAX_POOLED_TERMS = 500
MAX_TEXT_LENGTH = 4000


@dataclass(frozen=True, slots=True)
class Counts:
    """A row for each document. The pages one link away are pooled, and so are those two links away."""

    own: Sparse
    untagged: Sparse
    linked: Sparse
    further: Sparse
    fragments: Sparse
    lead: Sparse
    urls: Sequence[str]
    titles: Sequence[str]
    texts: Sequence[str]
    languages: Sequence[str]
    term_counts: Indices
    """How many distinct terms each document has, known or not."""
    link_weights: tuple[float, float]

    def under(self, emphasis: Emphasis) -> "Counts":
        weights = self.link_weights[0] * emphasis.links, self.link_weights[1] * emphasis.links
        counts = replace(self, own=self.own if emphasis.tags else self.untagged, link_weights=weights)
        empty = sparse.csr_array(self.own.shape, dtype=np.float32)
        return counts if emphasis.links else replace(counts, linked=empty, further=empty)

    def presence(self, rows: Indices) -> Indices:
        """In how many of these rows each column is used."""
        holders = np.zeros(self.own.shape[1], np.int64)
        # In runs, since each sum is a copy.
        for some in (rows[run] for run in runs(len(rows), 4096)):
            anywhere = self.own[some] + self.linked[some] + self.further[some] + self.fragments[some] + self.lead[some]
            holders += np.bincount(anywhere.indices, minlength=len(holders))
        return holders


class _RowBuilder:
    def __init__(self, numbers: TermNumbers) -> None:
        self._numbers = numbers
        self._columns, self._values, self._starts = array("i"), array("f"), array("i", [0])

    def add(self, page: Terms) -> None:
        self._columns.fromlist(list(self._numbers(page.terms)))
        self._values.fromlist(list(page.weights))
        self._end_row()

    def add_pooled(self, pages: Sequence[Terms]) -> None:
        if pages:
            numbers = np.concatenate([np.fromiter(self._numbers(page.terms), np.int32) for page in pages])
            columns, places = np.unique(numbers, return_inverse=True)
            totals = np.bincount(places, np.concatenate([page.weights for page in pages]))
            kept = np.argsort(-totals, kind="stable")[:MAX_POOLED_TERMS]
            self._columns.frombytes(columns[kept].tobytes())
            self._values.frombytes(totals[kept].astype(np.float32).tobytes())
        self._end_row()

    def with_values(self, values: "array[float]") -> "_RowBuilder":
        other = _RowBuilder(self._numbers)
        other._columns, other._values, other._starts = self._columns[:], values, self._starts[:]
        return other

    def _end_row(self) -> None:
        if len(self._columns) != len(self._values):
            raise ValueError("every term needs exactly one weight")
        self._starts.append(len(self._columns))

    def build(self, width: int, renumber: Indices | None) -> Sparse:
        values = np.frombuffer(self._values, np.float32)
        columns, starts = (np.frombuffer(part, np.int32) for part in (self._columns, self._starts))
        if renumber is not None:
            columns[:] = renumber[columns]
        values[~(np.isfinite(values) & (values > 0) & (columns > 0))] = 0
        matrix = sparse.csr_array((values, columns, starts), shape=(len(starts) - 1, width))
        matrix.eliminate_zeros()
        # Otherwise SciPy sorts in place when it pleases, under matrices that share these indices.
        matrix.sum_duplicates()
        return matrix

    def uses(self, width: int) -> Indices:
        return np.bincount(np.frombuffer(self._columns, np.int32), minlength=width)


class CountsBuilder:
    """Builds `Counts` from documents added one at a time."""

    def __init__(self, numbers: TermNumbers, keep_text: bool, policy: Policy = DEFAULT_POLICY) -> None:
        self._link_weights = policy.linked_weight, policy.further_weight
        self._matrices = [_RowBuilder(numbers) for _ in range(5)]
        self._untagged, self._has_tags = array("f"), False
        self._keep_text = keep_text
        self._term_counts = array("i")
        self._urls: list[str] = []
        self._titles: list[str] = []
        self._texts: list[str] = []
        self._languages: list[str] = []

    def add(self, document: Document) -> None:
        own, linked, further, fragments, lead = self._matrices
        own.add(terms := document.terms)
        plain = terms.counts if len(terms.counts) == len(terms.weights) else terms.weights
        self._untagged.fromlist(list(plain))
        self._has_tags = self._has_tags or tuple(plain) != tuple(terms.weights)
        # Pages with no weight are left out, so that their terms do not reach the vocabulary either.
        linked.add_pooled(document.linked if self._link_weights[0] else ())
        further.add_pooled(document.further if self._link_weights[1] else ())
        fragments.add(title_fragments(document.title))
        lead.add(lead_fragments(document))
        self._languages.append(document.language)
        self._term_counts.append(len(document.terms.terms))
        self._urls.append(document.url)
        self._titles.append(document.title)
        self._texts.append(document.text[:MAX_TEXT_LENGTH] if self._keep_text else "")

    def uses(self, width: int) -> Indices:
        """How often each column has been used so far."""
        return np.asarray(sum(rows.uses(width) for rows in self._matrices))

    def build(self, width: int, renumber: Indices | None = None) -> Counts:
        """This uses the builder up. `renumber` gives each column a new number, or 0 to drop it."""
        untagged = self._matrices[0].with_values(self._untagged).build(width, renumber) if self._has_tags else None
        own, *others = (rows.build(width, renumber) for rows in self._matrices)
        linked, further, fragments, lead = others
        return Counts(
            own=own,
            untagged=own if untagged is None else untagged,
            linked=linked,
            further=further,
            fragments=fragments,
            lead=lead,
            urls=self._urls,
            titles=self._titles,
            texts=self._texts,
            languages=self._languages,
            term_counts=np.array(self._term_counts),
            link_weights=self._link_weights,
        )
