"""The tree, its pages, and keyword search."""

import math
from collections import Counter

import numpy as np
from flask import Blueprint, abort, render_template, request

from classifiers.documents import CategoryPath
from crawler.web.catalogue import SOURCES, Catalogue
from crawler.web.context import store
from crawler.web.shared import NotReady, result_of, shared, store_version
from pipelines.category_paths import parse_path
from pipelines.db.tables import Page, PageVector, Prediction
from pipelines.reviewing.case import standing_of
from pipelines.text.spelling import spelled

blueprint = Blueprint("browse", __name__)
PER_PAGE = 25
SCORES = {"": (0.0, math.inf), "0.9 or more": (0.9, math.inf), "0.5 or more": (0.5, math.inf), "0.5 or less": (0, 0.5)}
_SAMPLE, _TERMS = 30, 14


@blueprint.get("/browse")
def browse() -> str:
    catalogue = result_of(listing := shared().catalogue())
    category, words, source, language, score = (
        request.args.get(name, "").strip() for name in ("category", "q", "source", "language", "score")
    )
    if (path := parse_path(category)) not in catalogue.members:
        if not listing.done.is_set() or listing.version != store_version():
            raise NotReady(listing)
        abort(404, "No page is in that category.")
    if source not in ("", *SOURCES) or score not in SCORES:
        abort(400, "There is no such filter.")
    rows, error = catalogue.select(path, source, language, *SCORES[score]), ""
    if words:
        job = shared().query(("search", words), lambda index: index.matching(index.keywords(words)))
        hits = [] if (error := job.error) else result_of(job)
        rows = rows[np.isin(rows, [catalogue.numbers.get(key, -1) for key in hits])]
    last = max(1, math.ceil(len(rows) / PER_PAGE))
    number = min(max(request.args.get("page", 1, type=int), 1), last)
    keys = [catalogue.keys[row] for row in rows[(number - 1) * PER_PAGE : number * PER_PAGE]]
    pages = store().find(Page, {"key": keys}, ("key",))
    return render_template(
        "browse.html",
        catalogue=catalogue,
        path=path,
        terms=_telling_terms(catalogue, path) if path else [],
        pages=pages,
        labels=standing_of(store(), pages)[0],
        predictions=store().get(Prediction, keys),
        total=len(rows),
        number=number,
        last=last,
        error=error,
        choices={"source": SOURCES, "language": catalogue.languages, "score": list(SCORES)[1:]},
    )


def _telling_terms(catalogue: Catalogue, path: CategoryPath) -> list[str]:
    """Those on many of its pages and few others. It needs no model, so it works from a crawl's first page."""
    keys = catalogue.sample(path, _SAMPLE)
    counts = Counter(term for vector in store().get(PageVector, keys).values() for term in vector.terms)

    def weight(term: str) -> float:
        share = counts[term] / len(keys)
        return share * math.log(share * (catalogue.sampled + 1) / (catalogue.background[term] + 1))

    terms = [term for term in sorted(counts, key=weight, reverse=True)[:_TERMS] if weight(term) > 0]
    text = " ".join(page.main_text[:2000] for page in store().get(Page, keys).values())
    with shared().analysing:
        return list(spelled(terms, text, shared().tokenizer).values())
