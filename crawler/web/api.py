"""Classifying posted text or HTML, for other programs."""

import msgspec
from flask import Blueprint, Response, abort, render_template, request

from crawler.web.guard import MOST_BODY_BYTES
from crawler.web.shared import shared
from pipelines.labeller import NOWHERE
from pipelines.net.urls import resolve

blueprint = Blueprint("api", __name__)


class ClassifyRequest(msgspec.Struct, forbid_unknown_fields=True):
    """The body of `POST /api/classify`."""

    text: str = ""
    html: str = ""
    title: str = ""
    url: str = NOWHERE


@blueprint.get("/api")
def describe() -> str:
    return render_template("api.html", limit=MOST_BODY_BYTES // 2**20)


@blueprint.post("/api/classify")
def classify() -> Response:
    if not request.is_json:
        abort(415, "send JSON, with Content-Type: application/json")
    try:
        asked = msgspec.json.decode(request.get_data(), type=ClassifyRequest)
    except (msgspec.DecodeError, UnicodeError) as error:
        abort(400, str(error))
    if bool(asked.text) == bool(asked.html):
        abort(400, "give text or html, one of the two")
    url = resolve(asked.url) or abort(400, "url is not a web address")
    job = shared().labeller()
    job.done.wait()
    labeller = job.result or abort(409, job.error)
    with shared().analysing:
        verdicts = labeller.classify(asked.text, html=asked.html, title=asked.title, url=url)
    answer = {"predicted": verdicts, "model": labeller.card.id}
    return Response(msgspec.json.encode(answer), mimetype="application/json")
