"""The store and the settings, as a request sees them."""

import re
import time
from typing import cast

from flask import current_app, g, request

from pipelines.db.contract import Store, StoreError
from pipelines.options import Options
from pipelines.stores.opening import open_store

# Browsers read `//host` and `/\host` as another site, and drop tabs and line breaks first.
_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x1f\x7f]{0,8000}")
_PATIENCE_SECONDS, _OUTAGE_SECONDS = 3, 1


def options() -> Options:
    return cast(Options, current_app.config["OPTIONS"])


def store() -> Store:
    """This request's alone. It is kept open for a later one, since connecting to MongoDB is slow."""
    if "store" not in g:
        until, reason = current_app.extensions.get("outage", (0.0, ""))
        # Otherwise each request that is waiting for a thread would wait for the store in its turn.
        if time.monotonic() < until:
            raise StoreError(reason)
        try:
            _connect()
        except StoreError as error:
            current_app.extensions["outage"] = time.monotonic() + _OUTAGE_SECONDS, str(error)
            raise
    return cast(Store, g.store)


def _connect() -> None:
    try:
        g.store = current_app.extensions["idle_stores"].pop()
    except IndexError:
        g.store = open_store(current_app.config["LOCATION"])
    else:
        g.store.ping(_PATIENCE_SECONDS)


def next_url() -> str:
    """Where the request says to go on to, if that is a screen of this app."""
    target = request.values.get("next", "")
    return target if _OWN_PATH.fullmatch(target) else ""


def release_store(_: BaseException | None) -> None:
    if "store" in g:
        current_app.extensions["idle_stores"].append(g.pop("store"))
