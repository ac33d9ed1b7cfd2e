"""Where a data set came from, without anything private: it is written to be published."""

import re
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec

from pipelines.db.contract import Store
from pipelines.db.models import CURRENT_MODEL
from pipelines.db.notes import EDITED_BY_PIPELINES, LABELLED, LABELS_STALE, REVISION
from pipelines.db.tables import Directory, ListingSource
from pipelines.exporting.export import Export
from pipelines.exporting.snapshots import url_outcomes
from pipelines.masking.text import mask_text
from pipelines.options import Options, setting_name
from pipelines.remembered import REMEMBERED

_FILES = ("user_dictionary", "stop_words", "url_rules")
_SECRET = re.compile(r"(?:token|key|auth)(?![a-z])|secret|passw|credential|authorization", re.I)
_LOGIN = re.compile(r"(?<=://)[^/\s]*@")
_LICENCE = "under the Creative Commons Attribution 3.0 Unported licence (CC BY 3.0)"
_CREDITS = {
    "curlie": f"With content from Curlie.org, the largest human-edited directory of the web, {_LICENCE}.",
    "dmoz": f"With content from DMOZ, the Open Directory Project (dmoz.org), {_LICENCE}.",
}


def provenance(export: Export) -> dict[str, Any]:
    store, filters = export.store, msgspec.to_builtins(export.selection)
    if export.form.mask:
        filters |= {
            name: [list(map(mask_text, path)) for path in filters[name]] for name in ("categories", "predicted")
        }
    return {
        "shiwake": version("shiwake"),
        "revision": REVISION.read(store),
        "model": msgspec.to_builtins(CURRENT_MODEL.read(store)),
        "predictions_stale": _changed_since_labelling(store),
        "edited_by_pipelines": bool(EDITED_BY_PIPELINES.read(store)),
        "split_ratio": {name: float(share) for name, share in filters.pop("ratio").items()},
        "main_text": export.form.text_kind != "full",
        "markdown": export.form.text_kind == "markdown",
        "vectors": export.form.vectors,
        "mask": export.form.mask,
        "filters": {"all": filters.pop("everything"), **filters},
        "settings": _settings(export.options),
        "directories": _directories(store),
        "url_outcomes": url_outcomes(store),
    }


def _changed_since_labelling(store: Store) -> bool:
    if (labelled := LABELLED.read(store)) and (card := CURRENT_MODEL.read(store)):
        return labelled != [card.id, REVISION.read(store)]
    return bool(LABELS_STALE.read(store))


def _settings(options: Options) -> dict[str, Any]:
    values = {name: getattr(options, name) for name in sorted(REMEMBERED) if name != "contact"}
    values |= {name: Path(values[name]).name for name in _FILES if isinstance(values[name], str)}
    return {setting_name(name): _public(value) for name, value in values.items()}


def _public(value: Any) -> Any:
    """A plugin's options may hold the key to a service."""
    if isinstance(value, dict):
        return {name: "(withheld)" if _SECRET.search(name) else _public(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_public(each) for each in value]
    return _LOGIN.sub("", value) if isinstance(value, str) else value


def _directories(store: Store) -> list[dict[str, str]]:
    crawled = [
        {"name": _public(row.url), "kind": "crawled", "attribution": _credit(urlsplit(row.url).hostname or "")}
        for row in store.find(Directory, {}, ("key",))
    ]
    imported = [
        {"name": Path(row.name).name, "kind": row.kind, "attribution": row.attribution or _credit(row.kind)}
        for row in store.find(ListingSource, {}, ("key",))
    ]
    return crawled + imported


def _credit(origin: str) -> str:
    return next((credit for name, credit in _CREDITS.items() if name in origin.lower()), "")
