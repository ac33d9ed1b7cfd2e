"""The Review screen, and the button that trains."""

from dataclasses import dataclass, field

from flask import Blueprint, abort, current_app, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from crawler.web import context
from crawler.web.jobs import Job
from crawler.web.shared import shared
from pipelines.category_paths import parse_path, show_path
from pipelines.corpus.documents import example_keys
from pipelines.corpus.lookup import page_at
from pipelines.db.contract import Store
from pipelines.db.notes import LABELS_STALE
from pipelines.db.tables import Page, Review
from pipelines.labels.categories import stored_categories
from pipelines.net.urls import resolve
from pipelines.reviewing.case import case_of
from pipelines.reviewing.decisions import Decisions
from pipelines.reviewing.known_categories import known_categories
from pipelines.reviewing.queue_cache import QueueCache
from pipelines.text.spans import one_line

blueprint = Blueprint("review", __name__)
_MOST_LABELS, _MOST_LEVELS, _MOST_CHARACTERS = 100, 30, 2000


@dataclass(frozen=True)
class ReviewState:
    """The review queue and the undo history, kept between requests."""

    queues: QueueCache = field(default_factory=QueueCache)
    decisions: Decisions = field(default_factory=Decisions)


blueprint.record_once(lambda setup: setup.app.extensions.update(review=ReviewState()))


def _state() -> ReviewState:
    state: ReviewState = current_app.extensions["review"]
    return state


@blueprint.get("/review")
def show(problem: str = "") -> ResponseReturnValue:
    store, state, url = context.store(), _state(), request.args.get("url", "")
    queue, last = state.queues.get(store), state.decisions.last
    page = _page_asked_for(store, url) if url else queue.next_page(store, state.decisions.skipped) if queue else None
    html = render_template(
        "review.html",
        case=case_of(store, page, queue.categories if queue else ()) if page else None,
        asked=url,
        queue=queue,
        review=state,
        status=_training_status(),
        last=last,
        last_page=store.one(Page, last.key) if last else None,
        reviews=store.count(Review, {}),
        stale=LABELS_STALE.read(store),
        problem=problem,
        path_text=show_path,
    )
    return html, 404 if url and not page else 409 if problem else 200


def _page_asked_for(store: Store, typed: str) -> Page | None:
    found = (url := resolve(typed.strip())) and page_at(store, url)
    return found if isinstance(found, Page) else None


@blueprint.post("/review")
def decide() -> ResponseReturnValue:
    store, state, action = context.store(), _state(), request.form.get("action")
    if not (page := store.one(Page, request.form.get("key", ""))):
        abort(404, "That page is not in the store.")
    if action == "skip":
        state.decisions.skip(page.key)
    elif action == "junk":
        state.decisions.review(store, page.key, ())
    elif action == "label":
        # The form carries the categories that were on screen, since a training may have changed the prediction.
        state.decisions.review(store, page.key, _posted_paths())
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
    store, state = context.store(), _state()
    try:
        step = state.decisions.undo(store, request.form.get("key", ""))
    except ShiwakeError as error:
        return show(str(error))
    if step and (queue := state.queues.get(store)) and step.key not in queue.keys:
        state.queues.expire()
    page = store.one(Page, step.key) if step else None
    return redirect(url_for(".show", url=page.url if page else None), 303)


@blueprint.post("/review/unskip")
def unskip() -> ResponseReturnValue:
    _state().decisions.skipped.clear()
    return redirect(url_for(".show"), 303)


@blueprint.get("/review/categories")
def categories() -> ResponseReturnValue:
    index = known_categories(context.store().location).index(context.store())
    return jsonify([show_path(path) for path in index.search(request.args.get("q", "")[:200])])


@blueprint.post("/train")
def train() -> ResponseReturnValue:
    state, corpus = _state(), shared().corpus

    def work(store: Store, _: Job[None]) -> None:
        if not example_keys(store) and not stored_categories(store):
            raise ShiwakeError("There are no listed or reviewed pages to learn from.")
        corpus.train()
        state.queues.expire()

    shared().training.start(work)
    return redirect(url_for(".show", url=request.form.get("url") or None), 303)


@blueprint.get("/train")
def training_status() -> ResponseReturnValue:
    return jsonify(_training_status() | {"stale": bool(LABELS_STALE.read(context.store()))})


def _training_status() -> dict[str, str]:
    job = shared().training.last_started
    return {"state": job.state, "error": job.error} if job else {"state": "idle", "error": ""}
