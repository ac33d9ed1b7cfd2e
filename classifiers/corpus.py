"""A stream of examples, read once and held compactly, and its split into folds by site."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Self

import numpy as np

from classifiers.arrays import Indices
from classifiers.batch import Batch
from classifiers.counting import Counts, CountsBuilder
from classifiers.documents import CategoryPath, Document, Example
from classifiers.emphasis import Emphasis
from classifiers.entry_pages import folder_of, path_of
from classifiers.names.queries import Name, name_documents, standing
from classifiers.policy import DEFAULT_POLICY, Policy
from classifiers.tree import Tree, most_specific
from classifiers.vocabulary import Vocabulary

MAX_VOCABULARY = 300_000
FOLDS = 5


@dataclass(frozen=True, slots=True)
class ExampleMatrix:
    """A row for each example's page, and another for its description if it has one.

    Rows with no paths follow: the unlabelled pages, and then, where there are names, each category's name.
    """

    terms: Sequence[str]
    counts: Counts
    paths: Sequence[Sequence[CategoryPath]]
    sites: Indices
    page_rows: Indices
    """The row of each example's page."""
    one_site: bool
    """Whether every label is on one site. Each address then counts as a site, so that some can be held out."""
    unlabelled_rows: Indices
    inherited: Mapping[int, Sequence[CategoryPath]]
    """By row, the other unlabelled pages: those below a labelled front page, with that page's categories."""
    name_rows: Indices
    named: Sequence[CategoryPath]
    """The category of each of `name_rows`: all those that have examples or names, sorted."""

    @classmethod
    def read(
        cls,
        examples: Iterable[Example],
        keep_text: bool,
        policy: Policy = DEFAULT_POLICY,
        names: Mapping[CategoryPath, Name] | None = None,
        unlabelled: Iterable[Document] = (),
    ) -> Self:
        numbers: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        builder = CountsBuilder(lambda terms: map(numbers.__getitem__, terms), keep_text, policy)
        paths: list[list[CategoryPath]] = []
        sites, page_rows = [], []
        for example in examples:
            page_rows.append(len(paths))
            for document in _documents(example):
                builder.add(document)
                paths.append(most_specific(example.paths))
                sites.append(document.site)
        named, first_unlabelled = _named(names, paths) if names else (), len(paths)
        for document in chain(unlabelled, name_documents(named, names or {})):
            builder.add(document)
            paths.append([])
            sites.append(document.site)
        added, name_rows = np.split(
            np.arange(first_unlabelled, len(paths)), [len(paths) - first_unlabelled - len(named)]
        )
        builder.flush()
        seen = list(numbers)
        kept = _commonest(builder.uses(len(seen)), seen)
        renumber = np.zeros(len(numbers), np.int32)
        renumber[kept] = np.arange(len(kept))
        counts = builder.build(len(kept), renumber)
        terms = [seen[number] for number in kept]
        one_site = len({site for site, each in zip(sites, paths, strict=True) if each}) == 1
        groups = _number_sites(counts.urls if one_site else sites, paths)
        inherited = {} if one_site else _inherited(added, sites, counts.urls, paths)
        others = np.setdiff1d(added, list(inherited))
        return cls(
            terms, counts, paths, groups, np.array(page_rows, np.int32), one_site, others, inherited, name_rows, named
        )

    @property
    def folds(self) -> Indices:
        """Each row's fold. Sites are numbered by category, so dealing them in turn spreads each category."""
        return self.sites % FOLDS

    @property
    def inner_rows(self) -> Indices:
        return np.array(list(self.inherited), np.int64)

    def under(self, emphasis: Emphasis) -> Self:
        return replace(self, counts=self.counts.under(emphasis))

    def batch(self, rows: Indices) -> Batch:
        """With each term's rarity among these very rows."""
        return Batch(self.counts, rows, Vocabulary.fit(self.terms, self.counts, rows))

    def truth(self, row: int) -> Sequence[CategoryPath]:
        return self.paths[row] or self.inherited.get(row, ())


def _inherited(
    rows: Indices, sites: Sequence[str], urls: Sequence[str], paths: Sequence[Sequence[CategoryPath]]
) -> dict[int, Sequence[CategoryPath]]:
    """The categories of the rows below a labelled front page, unless its site's labels disagree."""
    labelled = [(site, folder_of(url), each) for site, url, each in zip(sites, urls, paths, strict=True) if each]
    opinions = {site: each for site, _, each in labelled}
    mixed = {site for site, _, each in labelled if opinions[site] != each}
    folders: defaultdict[str, list[str]] = defaultdict(list)
    for site, folder, _ in labelled:
        if folder and site not in mixed:
            folders[site].append(folder)
    below = (row for row in rows.tolist() if path_of(urls[row]).startswith(tuple(folders.get(sites[row], ()))))
    return {row: opinions[sites[row]] for row in below}


def _named(names: Mapping[CategoryPath, Name], paths: Sequence[Sequence[CategoryPath]]) -> Sequence[CategoryPath]:
    """An inner node holds pages of its own, until the examples in its branch show that they are filed deeper."""
    taught = Tree(chain(*paths))
    return Tree(
        chain(taught.categories, (node for node in standing(names) if node not in taught.node_numbers))
    ).categories


def _documents(example: Example) -> list[Document]:
    page, description = example.document, example.description
    if description is None or not len(description.terms):
        return [page]
    return [page, Document(page.url, page.site, "", " ".join(description.terms), description)]


def _commonest(uses: Indices, terms: Sequence[str]) -> Indices:
    """Column 0 and the most used of the others. Ties go by spelling: the order of reading would retell the pages."""
    spelt = np.array(sorted(range(1, len(terms)), key=terms.__getitem__), np.int64)
    ranked = spelt[np.argsort(-uses[spelt], kind="stable")[:MAX_VOCABULARY]]
    return np.concatenate([[0], ranked[uses[ranked] > 0]])


def _number_sites(sites: Sequence[str], paths: Sequence[Sequence[CategoryPath]]) -> Indices:
    """In order of first category and then of a hash, whatever order the examples came in."""
    categories: defaultdict[str, set[CategoryPath]] = defaultdict(set)
    for site, each in zip(sites, paths, strict=True):
        categories[site].update(each)

    def place(site: str) -> tuple[CategoryPath, int, str]:
        return min(categories[site], default=()), zlib.crc32(site.encode(errors="replace")), site

    numbers = {site: number for number, site in enumerate(sorted(categories, key=place))}
    return np.array([numbers[site] for site in sites], np.int32)
