"""The row of each input: a person's label where there is one, and otherwise the model's verdict on the whole site."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cachetools import LRUCache

from classifiers.batch import Batch
from classifiers.documents import CategoryPath, Document, Guess
from classifiers.url_rules import starting_points
from pipelines.by_site.inputs import Input
from pipelines.by_site.pooling import other_pages, site_documents
from pipelines.by_site.reaching import Arrival, arrivals
from pipelines.by_site.verdicts import runner_up, settled
from pipelines.db.contract import Store
from pipelines.db.tables import Digest, Listing, Review
from pipelines.labeller import Labeller
from pipelines.net.sites import site_of
from pipelines.workers.parallel import batched

# Each site of a batch may bring 200 pages' terms into memory.
_BATCH = 32


@dataclass(frozen=True)
class SiteRow:
    site: str = ""
    category: CategoryPath = ()
    score: float | None = None
    outcome: str = ""
    reason: str = ""
    label_source: str = ""
    runner_up: CategoryPath = ()
    runner_up_score: float | None = None
    terms: tuple[str, ...] = ()
    pages: int = 0
    final_url: str = ""


@dataclass
class _Site:
    pages: int
    document: Document | None = None
    counted: Batch | None = None
    scores: dict[CategoryPath, float] = field(default_factory=dict)
    guess: CategoryPath = ()


class _Unjudged(NamedTuple):
    """An input whose row needs the model's scores for its site."""

    front: Digest
    label: CategoryPath
    is_reviewed: bool
    final_url: str


class SiteRows:
    def __init__(self, store: Store, labeller: Labeller | None) -> None:
        self._store, self._labeller = store, labeller
        # A sitemap names one site thousands of times.
        self._sites: LRUCache[str, _Site] = LRUCache(_BATCH)
        self._rows: LRUCache[tuple[str, CategoryPath], SiteRow] = LRUCache(10_000)

    def of(self, inputs: Iterable[Input]) -> Iterator[tuple[Input, SiteRow]]:
        for batch in batched(inputs, _BATCH):
            for each, row in zip(batch, self._rows_of(batch), strict=True):
                if each.path and not row.category and not row.label_source:
                    row = replace(row, category=each.path, label_source="listed")
                yield each, replace(row, reason="; ".join(filter(None, (each.fault, row.reason))))

    def _rows_of(self, batch: Sequence[Input]) -> list[SiteRow]:
        found = arrivals(self._store, {each.start for each in batch if each.start})
        keys = {arrival.listed for arrival in found.values() if arrival.page}
        reviews, listed = self._store.get(Review, keys), defaultdict[str, list[CategoryPath]](list)
        for listing in self._store.find(Listing, {"page": keys}):
            listed[listing.page].append(listing.path)
        rows = [
            _labelled(each, arrival, reviews.get(arrival.listed), listed[arrival.listed])
            if (arrival := found.get(each.start))
            else SiteRow(outcome="invalid")
            for each in batch
        ]
        judged = self._verdicts([row for row in rows if isinstance(row, _Unjudged)])
        return [_sourced(judged[row.front.site, row.label], row) if isinstance(row, _Unjudged) else row for row in rows]

    def _verdicts(self, wanted: Sequence[_Unjudged]) -> dict[tuple[str, CategoryPath], SiteRow]:
        """By site and label. The first page by which a site is reached stands for it."""
        keys = {(each.front.site, each.label) for each in wanted}
        rows = {key: self._rows[key] for key in keys if key in self._rows}
        sites = {site: self._sites[site] for site, _ in keys if site in self._sites}
        new = {site for site, _ in keys - rows.keys()} - sites.keys()
        fronts = {each.front.site: each.front for each in reversed(wanted)}
        sites |= self._scored([fronts[site] for site in sorted(new)])
        self._sites.update(sites)
        for site, label in keys - rows.keys():
            rows[site, label] = self._rows[site, label] = self._judged(site, sites[site], label)
        return rows

    def _judged(self, name: str, site: _Site, label: CategoryPath) -> SiteRow:
        row = SiteRow(name, label, outcome="labelled", pages=site.pages)
        if not (self._labeller and site.document):
            return row if label else replace(row, outcome="unlabelled", reason="no model yet; run `shiwake train`")
        tree = self._labeller.model.tree
        path = label or site.guess
        if not label and not starting_points(self._labeller.model.policy.url_rules, site.document.url, tree):
            path = settled(path, site.scores, tree)
        if path:
            (verdict,) = self._labeller.explain(site.document, [Guess(path, site.scores.get(path, 0.0))], site.counted)
            row = replace(row, category=path, score=verdict.score if path in site.scores else None, terms=verdict.terms)
        else:
            reason = "no category fits" if any(site.scores.values()) else "no text that the model knows"
            row = replace(row, outcome="unlabelled", reason=reason)
        rival = runner_up(path, site.scores, tree)
        return replace(row, runner_up=rival, runner_up_score=round(site.scores[rival], 4)) if rival else row

    def _scored(self, fronts: Collection[Digest]) -> dict[str, _Site]:
        if not fronts:
            return {}
        others = other_pages(self._store, fronts)
        sites = {front.key: _Site(1 + len(others[front.key])) for front in fronts}
        if self._labeller and (found := site_documents(self._store, others)):
            model = self._labeller.model
            pages = model.read(list(found.values()))
            answers = zip(found, pages.singly(), model.probabilities(pages), model.predict(pages), strict=True)
            for key, page, row, guesses in answers:
                scores = dict(zip(model.tree.nodes, row.tolist(), strict=True))
                sites[key] = _Site(sites[key].pages, found[key], page, scores, guesses[0].path if guesses else ())
        return {front.site: sites[front.key] for front in fronts}


def _labelled(given: Input, arrival: Arrival, review: Review | None, listed: list[CategoryPath]) -> SiteRow | _Unjudged:
    """The whole row, where there is no sound page to judge."""
    if not (front := arrival.page):
        return SiteRow(site_of(arrival.url), outcome=str(arrival.outcome), reason=arrival.reason)
    if junk := ("marked as junk in review" if review and not review.paths else "" if review else front.junk):
        source = "reviewed" if review else ""
        return SiteRow(front.site, outcome="junk", reason=junk, label_source=source, final_url=arrival.url)
    paths = review.paths if review else [given.path] if given.path else sorted(listed)
    label = given.path if given.path in paths else paths[0] if paths else ()
    return _Unjudged(front, label, bool(review), arrival.url)


def _sourced(row: SiteRow, asked: _Unjudged) -> SiteRow:
    source = "reviewed" if asked.is_reviewed else "listed" if asked.label else "predicted" if row.category else ""
    return replace(row, label_source=source, final_url=asked.final_url)
