"""The Review screen, and the button that trains."""

import secrets
from dataclasses import dataclass, field

import msgspec
from flask import Blueprint, abort, current_app, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from crawler.web import context
from crawler.web.jobs import Job
from crawler.web.shared import shared
from pipelines.corpus.documents import example_keys
from pipelines.corpus.lookup import page_at
from pipelines.db.contract import Store
from pipelines.db.notes import LABELLED
from pipelines.db.tables import Page, Review
from pipelines.labels.categories import stored_categories
from pipelines.net.urls import resolve
from pipelines.reviewing.case import case_of
from pipelines.reviewing.categories import typed_path
from pipelines.reviewing.decisions import CannotUndo
from pipelines.reviewing.known_categories import known_categories
from pipelines.reviewing.progress import awaits_labelling, awaits_training, reviewed_pages
from pipelines.reviewing.queue_cache import QueueCache
from pipelines.reviewing.recording import UNCHECKED, Seen, StaleReview, UnknownCategory, categories_meant
from pipelines.reviewing.reviewers import Reviewers

blueprint = Blueprint("review", __name__)


@dataclass(frozen=True)
class ReviewState:
    """The review queue and the people at it, kept between requests."""

    queues: QueueCache = field(default_factory=QueueCache)
    reviewers: Reviewers = field(default_factory=Reviewers)


blueprint.record_once(lambda setup: setup.app.extensions.update(review=ReviewState()))


def _state() -> ReviewState:
    state: ReviewState = current_app.extensions["review"]
    return state


def _reviewer() -> str:
    """Names a tab. A cookie would be shared by all the tabs of a browser."""
    return request.values.get("reviewer", "")[:64]


@blueprint.get("/review")
def show() -> ResponseReturnValue:
    return _screen(request.args.get("url", ""))


def _screen(url: str, problem: str = "", code: int = 200) -> ResponseReturnValue:
    """With the page at `url`, or else the reviewer's next one."""
    store, state, reviewer = context.store(), _state(), _reviewer() or secrets.token_hex(8)
    # Before the rest is read, so that a screen never claims to be newer than it is.
    status = _training_status()
    queue, decisions = state.queues.get(store), state.reviewers.decisions(reviewer)
    if not url:
        page = state.reviewers.next_page(store, queue, reviewer) if queue else None
    elif page := _page_asked_for(store, url):
        state.reviewers.hold(reviewer, page.key)
    seen = store.one(Review, page.key) if page and url else None
    last = decisions.last
    html = render_template(
        "review.html",
        case=case_of(store, page, queue.categories if queue else ()) if page else None,
        seen=seen.paths if seen else None,
        asked=url,
        reviewer=reviewer,
        queue=queue,
        queues=state.queues,
        held=state.reviewers.held_by_others(reviewer),
        skipped=len(decisions.skipped),
        status=status,
        unlabelled=awaits_labelling(store),
        last=last,
        last_page=store.one(Page, last.key) if last else None,
        reviews=reviewed_pages(store),
        problem=problem,
    )
    return html, 404 if url and not page else code


def _page_asked_for(store: Store, typed: str) -> Page | None:
    found = store.one(Page, typed) or ((url := resolve(typed.strip())) and page_at(store, url))
    return found if isinstance(found, Page) else None


def _show_again(url: str = "", next_url: str = "") -> ResponseReturnValue:
    return redirect(url_for(".show", url=url or None, reviewer=_reviewer() or None, next=next_url or None), 303)


@blueprint.post("/review")
def decide() -> ResponseReturnValue:
    store, decisions = context.store(), _state().reviewers.decisions(_reviewer())
    key, action = request.form.get("key", ""), request.form.get("action")
    if action not in ("label", "junk", "skip"):
        abort(400, "The action must be label, junk or skip.")
    if not store.one(Page, key):
        return _screen(key, "Not saved: that page has moved or been removed.", 409)
    try:
        if action == "skip":
            decisions.skip(key)
        else:
            decisions.review(store, key, _posted_paths(store, key) if action == "label" else (), _seen())
    except StaleReview as error:
        return _screen(key, f"Not saved. {error} Decide again to replace that, or skip the page.", 409)
    except UnknownCategory as error:
        return _screen(key, f"Not saved. {error}", 400)
    return redirect(context.next_url(), 303) if context.next_url() else _show_again()


def _posted_paths(store: Store, key: str) -> list[CategoryPath]:
    """The form carries the categories that were on screen, since a training may have changed the prediction."""
    known, new = ([text for text in request.form.getlist(name) if text.strip()] for name in ("path", "new"))
    if not known and not new:
        abort(400, "Choose at least one category.")
    return categories_meant(store, key, known, create=False) + categories_meant(store, key, new, create=True)


def _seen() -> Seen:
    if "seen" not in request.form:
        return UNCHECKED
    try:
        seen: list[CategoryPath] | None = msgspec.json.decode(request.form["seen"], type=list[CategoryPath] | None)
    except msgspec.DecodeError:
        abort(400, "The field seen must be null or a list of paths, in JSON.")
    return seen


@blueprint.post("/review/undo")
def undo() -> ResponseReturnValue:
    store, state = context.store(), _state()
    try:
        step = state.reviewers.decisions(_reviewer()).undo(store, request.form.get("key", ""))
    except CannotUndo as error:
        return _screen(request.form.get("url", ""), str(error), 409)
    if (queue := state.queues.get(store)) and step.key not in queue.keys:
        state.queues.expire()
    return _show_again(step.key, context.next_url())


@blueprint.post("/review/unskip")
def unskip() -> ResponseReturnValue:
    _state().reviewers.decisions(_reviewer()).skipped.clear()
    return _show_again()


@blueprint.post("/review/hold")
def hold() -> ResponseReturnValue:
    """An open tab renews its hold on the page `key`. An idle or closing one gives no key, and lets go."""
    if key := request.form.get("key"):
        _state().reviewers.hold(_reviewer(), key)
    else:
        _state().reviewers.release(_reviewer())
    return training_status()


@blueprint.get("/review/categories")
def categories() -> ResponseReturnValue:
    """For a typed text: the categories that match it, else the nearest, and the one that it would make."""
    store, typed = context.store(), request.args.get("q", "")[:2000]
    try:
        path = typed_path(typed)
    except ShiwakeError:
        return jsonify(matches=[], nearest=None, new=None)
    index = known_categories(store.location).index(store)
    matches = index.search(typed)
    return jsonify(
        matches=matches,
        nearest=None if matches else index.nearest(path),
        new=None if index.find(path) else index.placed(path),
    )


@blueprint.post("/train")
def train() -> ResponseReturnValue:
    state, corpus = _state(), shared().corpus

    def work(store: Store, _: Job[None]) -> None:
        if not example_keys(store) and not stored_categories(store):
            raise ShiwakeError("There are no listed or reviewed pages to learn from.")
        corpus.train()
        state.queues.expire()

    shared().training.start(work)
    return _show_again(request.form.get("url", ""), context.next_url())


@blueprint.get("/train")
def training_status() -> ResponseReturnValue:
    return jsonify(_training_status())


def _training_status() -> dict[str, str | bool]:
    """`labelled` is the id of the model that last labelled the pages, whichever process ran it."""
    store, job = context.store(), shared().training.last_started
    return {
        "state": job.state if job else "idle",
        "error": job.error if job else "",
        "stale": awaits_training(store),
        "labelled": (LABELLED.read(store) or [""])[0],
    }
