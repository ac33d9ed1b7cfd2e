"""The store and the settings, as a request sees them."""

import re
from typing import cast

from flask import current_app, g, request

from pipelines.db.contract import Store
from pipelines.options import Options
from pipelines.stores.opening import open_store

# Browsers read `//host` and `/\host` as another site, and drop tabs and line breaks first.
_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f\x7f]{0,8000}")
_PATIENCE_SECONDS = 3


def options() -> Options:
    return cast(Options, current_app.config["OPTIONS"])


def store() -> Store:
    """This request's alone. It is kept open for a later one, since connecting to MongoDB is slow."""
    if "store" not in g:
        try:
            g.store = current_app.extensions["idle_stores"].pop()
        except IndexError:
            g.store = open_store(current_app.config["LOCATION"])
        else:
            g.store.ping(_PATIENCE_SECONDS)
    return cast(Store, g.store)


def next_url() -> str:
    """Where the request says to go on to, if that is a screen of this app."""
    target = request.values.get("next", "")
    return target if _OWN_PATH.fullmatch(target) else ""


def release_store(_: BaseException | None) -> None:
    if "store" in g:
        current_app.extensions["idle_stores"].append(g.pop("store"))
