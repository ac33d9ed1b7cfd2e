"""Posting a review."""

from typing import Annotated

from flask import abort
from msgspec import Meta

from crawler.results import PageRecord
from crawler.web.api.endpoints import Question, as_json, endpoint
from crawler.web.api.pages import record_at, stored_page
from crawler.web.context import store
from pipelines.reviewing.recording import StaleReview, UnknownPage, record_review


class Decision(Question):
    url: str
    labels: Annotated[tuple[list[str] | str, ...], Meta(description='As [["Arts", "Music"]] or ["Arts/Music"]')] = ()
    junk: Annotated[bool, Meta(description="In place of `labels`: the page is of no use")] = False
    create: Annotated[bool, Meta(description="Make the categories that the tree lacks")] = False
    replaces: Annotated[
        list[list[str]] | None,
        Meta(description="The labels of the review that this one replaces; [] for junk. Needed if the page has one"),
    ] = None


@endpoint("POST", "/reviews")
def review(asked: Decision) -> PageRecord:
    """File a page under categories, or mark it as junk. Answers with its new record."""
    if bool(asked.labels) == asked.junk:
        abort(400, "give labels or junk, one of the two")
    key = stored_page(asked.url).key
    try:
        record_review(store(), key, asked.labels, create=asked.create, seen=asked.replaces)
    except UnknownPage as error:
        abort(404, str(error))
    except StaleReview as error:
        abort(as_json({"error": str(error), "current": error.current and error.current.paths}, 409))
    return record_at(key)
