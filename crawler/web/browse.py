"""The tree, its pages, and keyword search."""

import math
from collections import Counter
from functools import lru_cache
from itertools import chain

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from crawler.web.catalogue import SOURCES, Catalogue, Filters
from crawler.web.context import store
from crawler.web.paging import Paging
from crawler.web.searches import best_hits
from crawler.web.shared import NotReady, result_of, shared
from pipelines.category_paths import parse_path, show_path
from pipelines.corpus.export_records import entries_of
from pipelines.db.contract import StoreError
from pipelines.db.tables import Page, PageVector
from pipelines.duplicates import Originals
from pipelines.search.snippets import marked, snippet
from pipelines.text.spelling import spelled

blueprint = Blueprint("browse", __name__)
PER_PAGE = 25
SCORES = {"": (0.0, math.inf), "0.9 or more": (0.9, math.inf), "0.5 or more": (0.5, math.inf), "0.5 or less": (0, 0.5)}
_SAMPLE, _BACKGROUND, _TERMS = 30, 500, 14


@blueprint.get("/browse")
def browse() -> ResponseReturnValue:
    catalogue = result_of(listing := shared().catalogue())
    category, predicted, words, source, language, score = (
        request.args.get(name, "").strip() for name in ("category", "predicted", "q", "source", "language", "score")
    )
    if (path := parse_path(category)) not in catalogue.members:
        if "outdated" in g:
            raise NotReady(listing)
        if "/review" in (request.referrer or ""):
            # The fix that leads back here took the category's last page.
            return redirect(url_for(".browse", category=show_path(path[:-1])))
        abort(404, "No page is in that category.")
    if source not in ("", *SOURCES) or score not in SCORES:
        abort(400, "There is no such filter.")
    filters = Filters(
        path, parse_path(predicted), source, language, _is_on("disagrees"), SCORES[score], _is_on("itself")
    )
    error = ""
    if words:
        try:
            found = catalogue.among(best_hits(words), filters)
        except StoreError:
            raise
        except ShiwakeError as refusal:
            found, error = [], str(refusal)
    else:
        found = [catalogue.keys[row] for row in catalogue.select(filters).tolist()]
    keys = found[(paging := Paging.of(len(found), PER_PAGE)).rows]
    stored = store().get(Page, keys)
    entries = entries_of(store(), [stored[key] for key in keys if key in stored], Originals(store(), refresh=False))
    return render_template(
        "browse.html",
        catalogue=catalogue,
        filters=filters,
        path=path,
        terms=_telling_terms(catalogue, path) if path else [],
        entries=[entry for entry in entries if not entry.record["left_out"]],
        total=len(found),
        words=words,
        snippet=snippet,
        marked=marked,
        paging=paging,
        error=error,
        choices={"source": SOURCES, "language": catalogue.languages, "score": list(SCORES)[1:]},
    )


def _is_on(name: str) -> bool:
    return request.args.get(name, "").lower() not in ("", "0", "false")


@lru_cache(maxsize=1)
def _background(catalogue: Catalogue) -> tuple[Counter[str], int]:
    """How many of some pages have each term, and how many those are."""
    vectors = store().get(PageVector, catalogue.sample((), _BACKGROUND)).values()
    return Counter(chain.from_iterable(vector.terms for vector in vectors)), len(vectors)


def _telling_terms(catalogue: Catalogue, path: CategoryPath) -> list[str]:
    """Those on many of its pages and few others. It needs no model, so it works from a crawl's first page."""
    keys, (background, sampled) = catalogue.sample(path, _SAMPLE), _background(catalogue)
    counts = Counter(term for vector in store().get(PageVector, keys).values() for term in vector.terms)

    def weight(term: str) -> float:
        share = counts[term] / len(keys)
        return share * math.log(share * (sampled + 1) / (background[term] + 1))

    terms = [term for term in sorted(counts, key=weight, reverse=True)[:_TERMS] if weight(term) > 0]
    text = " ".join(page.main_text[:2000] for page in store().get(Page, keys).values())
    with shared().analysing:
        return list(spelled(terms, text, shared().tokenizer).values())
