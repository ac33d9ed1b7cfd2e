"""Classifying posted text or HTML."""

from typing import Annotated

from flask import abort
from msgspec import Meta, Struct

from crawler.web.api.endpoints import Question, endpoint
from crawler.web.shared import shared
from pipelines.labeller import NOWHERE, Verdict
from pipelines.net.urls import resolve


class Document(Question):
    text: Annotated[str, Meta(description="Give this or `html`")] = ""
    html: str = ""
    title: str = ""
    url: str = NOWHERE


class Classified(Struct):
    predicted: list[Verdict]
    model: str


@endpoint("POST", "/classify")
def classify(asked: Document) -> Classified:
    """Predict the categories of a text. Nothing is fetched or stored."""
    if bool(asked.text) == bool(asked.html):
        abort(400, "give text or html, one of the two")
    url = resolve(asked.url) or abort(400, "url is not a web address")
    job = shared().labeller()
    job.done.wait()
    labeller = job.result or abort(503 if job.is_outage else 409, job.error)
    with shared().analysing:
        verdicts = labeller.classify(asked.text, html=asked.html, title=asked.title, url=url)
    return Classified(verdicts, labeller.card.id)
