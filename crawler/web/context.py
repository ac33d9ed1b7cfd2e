"""The store and the settings, as a request sees them."""

from typing import cast

from flask import current_app, g

from pipelines.db.contract import Store
from pipelines.options import Options
from pipelines.stores.opening import open_store


def options() -> Options:
    return cast(Options, current_app.config["OPTIONS"])


def store() -> Store:
    """This request's alone. It is kept open for a later one, since connecting to MongoDB is slow."""
    if "store" not in g:
        try:
            g.store = current_app.extensions["idle_stores"].pop()
        except IndexError:
            g.store = open_store(current_app.config["LOCATION"])
    return cast(Store, g.store)


def release_store(_: BaseException | None) -> None:
    if "store" in g:
        current_app.extensions["idle_stores"].append(g.pop("store"))
