"""One page: its text, its labels and how it was found."""

import re
from collections.abc import Collection, Sequence

from flask import Blueprint, abort, render_template, request

from classifiers.documents import Guess
from classifiers.errors import ShiwakeError
from crawler.reports.accounting import find_record, story_of, unexplained
from crawler.web.context import store
from crawler.web.shared import result_of, shared
from pipelines.corpus.documents import documents_of
from pipelines.db.contract import Store, StoreError
from pipelines.db.tables import Page, Prediction
from pipelines.labeller import Verdict
from pipelines.text.spelling import written_forms

blueprint = Blueprint("page", __name__)
_MOST_CHARACTERS = 50_000


@blueprint.get("/page")
def show_page() -> str:
    address = request.args.get("url", "")
    try:
        record = find_record(store(), address)
    except StoreError:
        raise
    except ShiwakeError as error:
        abort(404, str(error))
    story = story_of(store(), address, explain=_explained, refresh=False)
    if not (page := store().one(Page, record.key)):
        return render_template("page.html", page=None, story=story)
    with shared().analysing:
        words = _in_every_form({term for each in story.predicted for term in each.terms}, page.main_text)
    return render_template(
        "page.html",
        page=page,
        story=story,
        pieces=marked(page.main_text[:_MOST_CHARACTERS], words),
        is_cut=len(page.main_text) > _MOST_CHARACTERS,
        no_model=shared().labeller().error,
    )


def _explained(own: Store, page: Page, guesses: Sequence[Guess]) -> list[Verdict]:
    """By the model that the app holds already."""
    if (job := shared().labeller()).error:
        return unexplained(guesses)
    labeller = result_of(job)
    with shared().analysing:
        if guesses:
            return labeller.explain(documents_of(own, [page])[0], guesses)
        # A page that was imported after the training has not been labelled yet.
        stored = own.one(Prediction, page.key)
        return [] if stored and stored.model else labeller.classify_stored(own, page)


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
