"""Documents as rows of term counts: eight bytes for each term of each page, however many pages stream by."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from classifiers.arrays import Floats, Indices, Sparse, runs
from classifiers.documents import Document, Terms
from classifiers.emphasis import Emphasis
from classifiers.fragments import lead_fragments, lead_of, title_fragments
from classifiers.policy import DEFAULT_POLICY, Policy

TermNumbers = Callable[[Sequence[str]], Iterable[int]]
"""Gives each term's column; 0 for a term to leave out."""

_Cells = tuple[Indices, Floats]
"""The columns and values of a row."""

# Bounds the memory of a listing whose links lead to dozens of long pages.
MAX_POOLED_TERMS = 500
MAX_TEXT_LENGTH = 4000
_LEADS_AT_ONCE = 200
_MOST_TERMS_REMEMBERED = 200_000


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
        if emphasis.links or not (self.linked.nnz or self.further.nnz):
            return counts
        empty = sparse.csr_array(self.own.shape, dtype=np.float32)
        return replace(counts, linked=empty, further=empty)

    def presence(self, rows: Indices) -> Indices:
        """In how many of these rows each column is used."""
        holders = np.zeros(self.own.shape[1], np.int64)
        # In runs, since each sum is a copy.
        for some in (rows[run] for run in runs(len(rows), 4096)):
            words = sum((pool[some] for pool in (self.linked, self.further) if pool.nnz), self.own[some])
            # Fragments have columns of their own.
            for part in words, self.fragments[some], self.lead[some]:
                holders += np.bincount(part.indices, minlength=len(holders))
        return holders


class _RowBuilder:
    def __init__(self) -> None:
        self._columns, self._values, self._starts = array("i"), array("f"), array("i", [0])

    def add(self, columns: Indices, values: Floats | Indices, sizes: Iterable[int] = ()) -> None:
        """One row, or several of these `sizes`."""
        self._columns.frombytes(columns.astype(np.int32, copy=False).tobytes())
        self._values.frombytes(values.astype(np.float32, copy=False).tobytes())
        for size in sizes or (len(columns),):
            self._starts.append(self._starts[-1] + size)

    def add_pooled(self, pages: Sequence[_Cells]) -> None:
        if not pages:
            self._starts.append(self._starts[-1])
            return
        numbers, weights = map(np.concatenate, zip(*pages, strict=True))
        columns, places = np.unique(numbers, return_inverse=True)
        totals = np.bincount(places, weights)
        if len(totals) > MAX_POOLED_TERMS:
            kept = np.sort(np.argsort(-totals, kind="stable")[:MAX_POOLED_TERMS])
            columns, totals = columns[kept], totals[kept]
        self.add(columns, totals)

    def with_values(self, values: "array[float]") -> "_RowBuilder":
        other = _RowBuilder()
        other._columns, other._values, other._starts = self._columns[:], values, self._starts[:]
        return other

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

    def __init__(
        self, numbers: TermNumbers, keep_text: bool, policy: Policy = DEFAULT_POLICY, emphasis: Emphasis | None = None
    ) -> None:
        """Given an `emphasis`, it leaves out what `Counts.under` that would drop."""
        self._needs_links, self._needs_untagged = not emphasis or bool(emphasis.links), not (emphasis and emphasis.tags)
        self._link_weights = policy.linked_weight, policy.further_weight
        self._numbers, self._matrices = numbers, [_RowBuilder() for _ in range(5)]
        self._leads: list[tuple[str, str]] = []
        self._recent: dict[int, tuple[Terms, _Cells]] = {}
        self._recent_terms = 0
        self._untagged, self._has_tags = array("f"), False
        self._keep_text = keep_text
        self._term_counts = array("i")
        self._urls: list[str] = []
        self._titles: list[str] = []
        self._texts: list[str] = []
        self._languages: list[str] = []

    def add(self, document: Document) -> None:
        own, linked, further, fragments, _ = self._matrices
        columns, weights = self._shared_cells(terms := document.terms)
        own.add(columns, weights)
        if self._needs_untagged:
            plain = np.fromiter(terms.counts, float, len(weights)) if len(terms.counts) == len(weights) else weights
            self._untagged.frombytes(plain.astype(np.float32).tobytes())
            self._has_tags = self._has_tags or not np.array_equal(plain, weights)
        # Pages with no weight are left out, so that their terms do not reach the vocabulary either.
        for pool, pages, weight in zip(
            (linked, further), (document.linked, document.further), self._link_weights, strict=True
        ):
            pool.add_pooled([*map(self._shared_cells, pages)] if weight and self._needs_links else ())
        fragments.add(*self._cells(title_fragments(document.title)))
        self._leads.append(lead_of(document))
        if len(self._leads) == _LEADS_AT_ONCE:
            self.flush()
        self._languages.append(document.language)
        self._term_counts.append(len(document.terms.terms))
        self._urls.append(document.url)
        self._titles.append(document.title)
        self._texts.append(document.text[:MAX_TEXT_LENGTH] if self._keep_text else "")

    def _columns(self, terms: Sequence[str]) -> Indices:
        return np.fromiter(self._numbers(terms), np.int32, len(terms))

    def _cells(self, page: Terms) -> _Cells:
        if len(page.terms) != len(page.weights):
            raise ValueError("every term needs exactly one weight")
        return self._columns(page.terms), np.fromiter(page.weights, float, len(page.weights))

    def _shared_cells(self, page: Terms) -> _Cells:
        """A site's pages come together and link to each other, so the same object is met again and again."""
        if id(page) not in self._recent:
            if self._recent_terms > _MOST_TERMS_REMEMBERED:
                self._recent, self._recent_terms = {}, 0
            # The page is held too, so that no other can take its id.
            self._recent[id(page)] = page, self._cells(page)
            self._recent_terms += 1 + len(page.terms)
        return self._recent[id(page)][1]

    def flush(self) -> None:
        """Counts the leads, which wait to be cut up many at a time."""
        if self._leads:
            fragments, rows, places = lead_fragments(self._leads)
            cells, counts = np.unique(rows << 32 | self._columns(fragments)[places], return_counts=True)
            sizes = np.bincount(cells >> 32, minlength=len(self._leads))
            self._matrices[-1].add(cells & 0xFFFFFFFF, counts, sizes.tolist())
            self._leads = []

    def uses(self, width: int) -> Indices:
        """How often each column has been used, as of the last `flush`."""
        return np.asarray(sum(rows.uses(width) for rows in self._matrices))

    def build(self, width: int, renumber: Indices | None = None) -> Counts:
        """This uses the builder up. `renumber` gives each column a new number, or 0 to drop it."""
        self.flush()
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
