"""The Review screen, and the button that trains."""

from dataclasses import asdict, dataclass, field

from flask import Blueprint, abort, current_app, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from crawler.web import context
from crawler.web.shared import shared
from pipelines.corpus.category_paths import parse_path, show_path
from pipelines.corpus.documents import example_keys
from pipelines.reviewing.background import BackgroundJob
from pipelines.reviewing.case import case_of, page_at
from pipelines.reviewing.decisions import Decisions
from pipelines.reviewing.queue_cache import QueueCache
from pipelines.stores.notes import LABELS_STALE
from pipelines.stores.opening import open_store
from pipelines.stores.tables import Page, Review
from pipelines.text.spans import one_line

blueprint = Blueprint("review", __name__)
_MOST_LABELS, _MOST_LEVELS, _MOST_CHARACTERS = 100, 30, 2000


@dataclass(frozen=True)
class Desk:
    queues: QueueCache = field(default_factory=QueueCache)
    decisions: Decisions = field(default_factory=Decisions)
    training: BackgroundJob = field(default_factory=BackgroundJob)


blueprint.record_once(lambda state: state.app.extensions.update(review=Desk()))


def _desk() -> Desk:
    desk: Desk = current_app.extensions["review"]
    return desk


@blueprint.get("/review")
def show(problem: str = "") -> ResponseReturnValue:
    store, desk, url = context.store(), _desk(), request.args.get("url", "")
    queue, last = desk.queues.get(store), desk.decisions.last
    page = page_at(store, url) if url else queue.next_page(store, desk.decisions.skipped) if queue else None
    html = render_template(
        "review.html",
        case=case_of(store, page, queue.categories if queue else ()) if page else None,
        asked=url,
        queue=queue,
        desk=desk,
        last=last,
        last_page=store.one(Page, last.key) if last else None,
        reviews=store.count(Review, {}),
        stale=LABELS_STALE.read(store),
        problem=problem,
        path_text=show_path,
    )
    return html, 404 if url and not page else 409 if problem else 200


@blueprint.post("/review")
def decide() -> ResponseReturnValue:
    store, desk, action = context.store(), _desk(), request.form.get("action")
    if not (page := store.one(Page, request.form.get("key", ""))):
        abort(404, "That page is not in the store.")
    if action == "skip":
        desk.decisions.skip(page.key)
    elif action == "junk":
        desk.decisions.review(store, page.key, ())
    elif action == "label":
        # The form carries the categories that were on screen, since a training may have changed the prediction.
        desk.decisions.review(store, page.key, paths := _posted_paths())
        desk.queues.categories.propose(paths)
    else:
        abort(400, "The action must be label, junk or skip.")
    return redirect(url_for(".show"), 303)


def _posted_paths() -> list[CategoryPath]:
    texts = request.form.getlist("path")
    try:
        paths = [tuple(map(one_line, parse_path(text))) for text in texts]
    except ShiwakeError as error:
        abort(400, str(error))
    if not paths or not all(path and all(path) for path in paths):
        abort(400, "Choose at least one category.")
    if len(paths) > _MOST_LABELS or max(map(len, paths)) > _MOST_LEVELS or max(map(len, texts)) > _MOST_CHARACTERS:
        abort(400, "There are too many categories, or one is too long.")
    return paths


@blueprint.post("/review/undo")
def undo() -> ResponseReturnValue:
    store, desk = context.store(), _desk()
    try:
        step = desk.decisions.undo(store, request.form.get("key", ""))
    except ShiwakeError as error:
        return show(str(error))
    if step and step.after:
        desk.queues.categories.withdraw(step.after.paths)
    if step and (queue := desk.queues.get(store)) and step.key not in queue.keys:
        desk.queues.expire()
    page = store.one(Page, step.key) if step else None
    return redirect(url_for(".show", url=page.url if page else None), 303)


@blueprint.post("/review/unskip")
def unskip() -> ResponseReturnValue:
    _desk().decisions.skipped.clear()
    return redirect(url_for(".show"), 303)


@blueprint.get("/review/categories")
def categories() -> ResponseReturnValue:
    (queues := _desk().queues).get(context.store())
    return jsonify([show_path(path) for path in queues.categories.search(request.args.get("q", "")[:200])])


@blueprint.post("/train")
def train() -> ResponseReturnValue:
    desk, corpus = _desk(), shared().corpus

    def work() -> None:
        with open_store(corpus.location) as store:
            if not example_keys(store):
                raise ShiwakeError("There are no listed or reviewed pages to learn from.")
        corpus.train()
        desk.queues.expire()

    desk.training.start(work)
    return redirect(url_for(".show", url=request.form.get("url") or None), 303)


@blueprint.get("/train")
def training_status() -> ResponseReturnValue:
    return jsonify(asdict(_desk().training.status) | {"stale": bool(LABELS_STALE.read(context.store()))})
