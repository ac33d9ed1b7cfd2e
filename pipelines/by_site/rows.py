"""The row of each input: a person's label where there is one, and otherwise the model's verdict on the whole site."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from cachetools import LRUCache

from classifiers.documents import CategoryPath, Document, Guess
from classifiers.url_rules import starting_points
from pipelines.by_site.inputs import Input
from pipelines.by_site.pooling import other_pages, site_document
from pipelines.by_site.reaching import Arrival, arrivals
from pipelines.by_site.verdicts import runner_up, settled
from pipelines.db.contract import Store
from pipelines.db.tables import Digest, Listing, Page, Review
from pipelines.labeller import Labeller
from pipelines.net.sites import site_of
from pipelines.workers.parallel import batched

_BATCH, _SITES_KEPT = 500, 16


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
    guesses: list[Guess] = field(default_factory=list)
    scores: dict[CategoryPath, float] = field(default_factory=dict)


class SiteRows:
    def __init__(self, store: Store, labeller: Labeller | None) -> None:
        self._store, self._labeller = store, labeller
        # A sitemap names one site thousands of times.
        self._sites: LRUCache[str, _Site] = LRUCache(_SITES_KEPT)
        self._rows: LRUCache[tuple[str, CategoryPath], SiteRow] = LRUCache(10_000)

    def of(self, inputs: Iterable[Input]) -> Iterator[tuple[Input, SiteRow]]:
        for batch in batched(inputs, _BATCH):
            found = arrivals(self._store, {each.start for each in batch if each.start})
            for each in batch:
                row = self._row(each, found[each.start]) if each.start else SiteRow(outcome="invalid")
                if each.path and not row.category and not row.label_source:
                    row = replace(row, category=each.path, label_source="listed")
                yield each, replace(row, reason="; ".join(filter(None, (each.fault, row.reason))))

    def _row(self, given: Input, arrival: Arrival) -> SiteRow:
        if not (front := arrival.page):
            return SiteRow(site_of(arrival.url), outcome=str(arrival.outcome), reason=arrival.reason)
        review = self._store.one(Review, arrival.listed)
        if junk := ("marked as junk in review" if review and not review.paths else "" if review else front.junk):
            source = "reviewed" if review else ""
            return SiteRow(front.site, outcome="junk", reason=junk, label_source=source, final_url=arrival.url)
        listed = [each.path for each in self._store.find(Listing, {"page": arrival.listed})]
        paths = review.paths if review else [given.path] if given.path else sorted(listed)
        label = given.path if given.path in paths else paths[0] if paths else ()
        if (front.site, label) not in self._rows:
            self._rows[front.site, label] = self._judged(front, label)
        row = self._rows[front.site, label]
        source = "reviewed" if review else "listed" if label else "predicted" if row.category else ""
        return replace(row, label_source=source, final_url=arrival.url)

    def _judged(self, front: Digest, label: CategoryPath) -> SiteRow:
        site = self._sites[front.site] = self._sites.get(front.site) or self._scored(front)
        row = SiteRow(front.site, label, outcome="labelled", pages=site.pages)
        if not (self._labeller and site.document):
            return row if label else replace(row, outcome="unlabelled", reason="no model yet; run `shiwake train`")
        tree = self._labeller.model.tree
        path = label or (site.guesses[0].path if site.guesses else ())
        if not label and not starting_points(self._labeller.model.policy.url_rules, site.document.url, tree):
            path = settled(path, site.scores, tree)
        if path:
            (verdict,) = self._labeller.explain(site.document, [Guess(path, site.scores.get(path, 0.0))])
            row = replace(row, category=path, score=verdict.score if path in site.scores else None, terms=verdict.terms)
        else:
            reason = "no category fits" if any(site.scores.values()) else "no text that the model knows"
            row = replace(row, outcome="unlabelled", reason=reason)
        rival = runner_up(path, site.scores, tree)
        return replace(row, runner_up=rival, runner_up_score=round(site.scores[rival], 4)) if rival else row

    def _scored(self, front: Digest) -> _Site:
        others = other_pages(self._store, front)
        if not self._labeller or not (page := self._store.one(Page, front.key)):
            return _Site(1 + len(others))
        model, document = self._labeller.model, site_document(self._store, page, others)
        scores = dict(zip(model.tree.nodes, model.probabilities([document])[0].tolist(), strict=True))
        return _Site(1 + len(others), document, model.predict([document])[0], scores)
