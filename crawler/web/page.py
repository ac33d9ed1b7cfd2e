"""One page: its text, its labels and how it was found."""

import re
from collections.abc import Collection

from flask import Blueprint, abort, render_template, request

from classifiers.errors import ShiwakeError
from crawler.reports.accounting import find_record, reason_for, way_to
from crawler.web.context import store
from crawler.web.shared import result_of, shared
from pipelines.db.tables import Digest, Listing, Page
from pipelines.duplicates import unusable
from pipelines.labeller import Verdict
from pipelines.reviewing.case import standing_of
from pipelines.text.spelling import written_forms

blueprint = Blueprint("page", __name__)
_MOST_CHARACTERS = 50_000


@blueprint.get("/page")
def show_page() -> str:
    # Not `story_of`, which loads the model and may look for duplicates in the whole store.
    try:
        entry = find_record(store(), request.args.get("url", ""))
    except ShiwakeError as error:
        abort(404, str(error))
    way = {"entry": entry, "way": way_to(store(), entry), "reason": reason_for(store(), entry)}
    if not (page := store().one(Page, entry.key)):
        return render_template("page.html", page=None, **way)
    job = shared().labeller()
    verdicts: list[Verdict] = []
    words: set[str] = set()
    if not job.error:
        labeller = result_of(job)
        with shared().analysing:
            verdicts = labeller.classify_stored(store(), page)
            words = _in_every_form({term for each in verdicts for term in each.terms}, page.main_text)
    return render_template(
        "page.html",
        page=page,
        pieces=marked(page.main_text[:_MOST_CHARACTERS], words),
        is_cut=len(page.main_text) > _MOST_CHARACTERS,
        verdicts=verdicts,
        no_model=job.error,
        labels=standing_of(store(), [page])[0][page.key],
        listings=store().find(Listing, {"page": page.key}, limit=10),
        left_out=unusable(store(), store().get(Digest, [page.key]).values()).get(page.key),
        **way,
    )


def _in_every_form(words: set[str], text: str) -> set[str]:
    """A verdict names the commonest form of each word, but the others counted too."""
    tokenizer = shared().tokenizer
    stems = [stem for word in words for stem in tokenizer.terms(word)]
    return words.union(*written_forms(stems, text, tokenizer).values())


def marked(text: str, terms: Collection[str]) -> list[str]:
    """The text in pieces, of which every second is a term. The template escapes them all."""
    patterns = [
        rf"(?<![a-z]){re.escape(term)}(?![a-z])" if term.isascii() else re.escape(term)
        for term in sorted(filter(None, terms), key=len, reverse=True)
    ]
    return re.split(f"({'|'.join(patterns)})", text, flags=re.I) if patterns else [text]
