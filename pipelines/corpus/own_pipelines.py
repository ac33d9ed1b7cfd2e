"""A user's own item pipelines: once a store has had them, whatever writes pages must be given them again.

The store only names them. It is data, and may be someone else's, so no code is ever loaded on its word.
"""

import json
import shlex

from scrapy.settings import SETTINGS_PRIORITIES, Settings
from scrapy.utils.python import global_object_name

from classifiers.errors import ShiwakeError
from pipelines.db.contract import Store
from pipelines.db.notes import EDITED_BY_PIPELINES, Fact
from pipelines.db.tables import UrlRecord

_NEEDED = Fact("item_pipelines", dict[str, float])
"""Missing in a store of format 1, which says only that there were some."""
STRIPPING, TOKENIZING, CLASSIFYING, STORING = 100, 200, 300, 400
"""The places of the four stages."""


def editing_pipelines(settings: Settings) -> dict[str, float]:
    """Those that see a page before it is stored, by name, with their places."""
    return {name: place for name, place in _given(settings).items() if place is not None and place < STORING}


def has_own_pipelines(settings: Settings, store: Store) -> bool:
    """Whether any are given now, or have had a hand in the stored pages."""
    return bool(_given(settings) or EDITED_BY_PIPELINES.read(store))


def check_pipelines(settings: Settings, store: Store) -> None:
    given, needed = _given(settings), _NEEDED.read(store)
    waived = not given and settings.getpriority("ITEM_PIPELINES") == SETTINGS_PRIORITIES["cmdline"]
    if waived or not store.has(UrlRecord, {}):
        return
    if needed is None and EDITED_BY_PIPELINES.read(store) and not given:
        again = "-s ITEM_PIPELINES=..."
    elif needed and needed.keys() - given.keys():
        again = pipelines_argument(store)
    else:
        return
    raise ShiwakeError(
        f"the pages in {store.name} pass pipelines of your own; give them again with {again},"
        " or -s ITEM_PIPELINES='{}' to do without from now on"
    )


def keep_pipelines(settings: Settings, store: Store) -> None:
    """Before the first page is written, and after `check_pipelines`."""
    editing = editing_pipelines(settings)
    store.write([*([EDITED_BY_PIPELINES.row(True)] if editing else ()), _NEEDED.row(editing)])


def pipelines_argument(store: Store) -> str:
    """What a command must be given; empty for nothing."""
    needed = _NEEDED.read(store) or {}
    places = {name: int(place) if place.is_integer() else place for name, place in needed.items()}
    return f"-s ITEM_PIPELINES={shlex.quote(json.dumps(places))}" if places else ""


def _given(settings: Settings) -> dict[str, float | None]:
    """Without the four stages, which the add-on puts in the same setting."""
    pipelines = settings.getdict("ITEM_PIPELINES").items()
    named = {each if isinstance(each, str) else global_object_name(each): place for each, place in pipelines}
    return {name: place for name, place in named.items() if not name.startswith("pipelines.stages.")}
