"""Joins the screens into one application."""

from flask import Flask

from crawler.web import context, guard, review
from pipelines.options import Options


def create_app(location: str, options: Options, access: guard.Access | None = None) -> Flask:
    app = Flask(__name__)
    app.config.update(LOCATION=location, OPTIONS=options, MAX_CONTENT_LENGTH=guard.MOST_BODY_BYTES)
    app.extensions["idle_stores"] = []
    app.before_request((access or guard.Access()).check)
    app.after_request(guard.protect)
    app.teardown_appcontext(context.release_store)
    app.register_blueprint(review.blueprint)
    return app
