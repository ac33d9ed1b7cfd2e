"""Joins the screens into one application."""

from urllib.parse import urlencode

from flask import Flask, Response, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from classifiers.errors import ShiwakeError
from crawler.web import api, browse, context, guard, insights, overview, page, review
from crawler.web.addresses import readable
from crawler.web.messages import with_parameters
from crawler.web.shared import AppState, NotReady, store_version
from pipelines.category_paths import show_path
from pipelines.db.contract import StoreError
from pipelines.options import Options


def create_app(location: str, options: Options, access: guard.Access | None = None) -> Flask:
    app = Flask(__name__)
    app.config.update(LOCATION=location, OPTIONS=options, MAX_CONTENT_LENGTH=guard.MOST_BODY_BYTES)
    app.extensions["idle_stores"] = []
    app.before_request((access or guard.Access()).check)
    app.before_request(_note_version)
    app.add_url_rule("/version", view_func=_version)
    app.after_request(guard.protect)
    app.teardown_appcontext(context.release_store)
    app.extensions["shared"] = AppState(location, options)
    for screen in (overview, browse, page, review, insights, api):
        app.register_blueprint(screen.blueprint)
    for kind in (HTTPException, ShiwakeError):
        app.register_error_handler(kind, _refusal)
    app.register_error_handler(NotReady, _preparing)
    app.jinja_env.filters.update(category=show_path, number="{:,}".format, readable=readable)
    app.jinja_env.tests["web_address"] = lambda url: url.lower().startswith(("http://", "https://"))
    app.jinja_env.globals.update(here=_here, next_url=context.next_url)
    return app


def _note_version() -> None:
    """Before the screen reads anything, so that a change while it does is not missed."""
    if request.endpoint not in (None, "static"):
        store_version()


def _version() -> Response:
    """Open screens ask for it, to know when to refresh."""
    return Response(store_version(), mimetype="text/plain")


def _here(**changes: object) -> str:
    """This screen's address with some arguments changed, back on its first page."""
    arguments = {**request.args.to_dict(), "page": "", **changes}
    return f"{request.path}?{urlencode({name: value for name, value in arguments.items() if value})}"


def _refusal(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        code, why = error.code or 500, error.description
    else:
        code, why = 503 if isinstance(error, StoreError) else 400, str(error)
    if request.path.startswith("/api/") or request.is_json:
        return jsonify(error=with_parameters(why or "")), code
    return render_template("refusal.html", why=why, code=code), code


def _preparing(error: NotReady) -> ResponseReturnValue:
    return render_template("preparing.html", step=error.job.step), 202
