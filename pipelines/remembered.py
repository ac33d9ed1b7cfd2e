"""The settings that shape a corpus stay with its store, so that a bare command goes on as the last one did."""

import hashlib
import json
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from classifiers.errors import ShiwakeError
from pipelines.db.contract import Store
from pipelines.db.notes import Fact
from pipelines.db.tables import PageVector
from pipelines.options import Options, parse_option, setting_name
from pipelines.text.tokenizer import tokenizer_fingerprint
from pipelines.text.weights import tag_weights

LINK_OPTIONS = (
    "depth", "pages_per_listing", "binary_extensions", "badge_hosts", "stay_in_user_folder", "allowed_domains",
    "max_category_pages", "max_barren_pages",
)  # fmt: skip
ANALYSIS_OPTIONS = ("tag_weights", "analyzer", "user_dictionary", "stop_words")
TRAINING_OPTIONS = ("classifier", "classifier_options", "link_weights", "min_precision", "none_of_these", "url_rules")
_INTERVALS = ("first_interval", "min_interval", "max_interval")
_FETCHING = ("content_types", "render", "render_seconds", "max_links", "max_analysis_seconds", "contact")
REMEMBERED = (*LINK_OPTIONS, "exclude", "adult", *_INTERVALS, *ANALYSIS_OPTIONS, *TRAINING_OPTIONS, *_FETCHING)
_FILE_OPTIONS = ("user_dictionary", "stop_words", "url_rules")

_SETTINGS = Fact("settings", dict)
ANALYSIS = Fact("analysis", str)
UNFINISHED = "being rebuilt"


def options_for(store: Store, given: Mapping[str, Any]) -> Options:
    return Options(**{**_merged(store, given), "store": store.location})


def remember(store: Store, given: Mapping[str, Any], analysis: str = "") -> None:
    kept = {name: value for name, value in _merged(store, given).items() if name in REMEMBERED}
    store.write([_SETTINGS.row(kept), ANALYSIS.row(analysis or analysis_fingerprint(options_for(store, given)))])


def check_analysis(store: Store, options: Options) -> None:
    """Vectors made in two ways cannot be compared, so a store holds only one kind."""
    stored = ANALYSIS.read(store)
    if stored in (None, analysis_fingerprint(options)) or not store.has(PageVector, {}):
        return
    if stored == UNFINISHED:
        raise ShiwakeError(f"a rebuild of {store.name} has not finished; run `shiwake rebuild`")
    before = options_for(store, {})
    changed = {
        name: getattr(options, name) for name in ANALYSIS_OPTIONS if getattr(before, name) != getattr(options, name)
    }
    typed = (
        f"{setting_name(name)}={json.dumps(value) if isinstance(value, dict | tuple) else value}"
        for name, value in changed.items()
    )
    command = "shiwake rebuild" + "".join(f" -s {shlex.quote(each)}" for each in typed)
    raise ShiwakeError(
        f"the pages in {store.name} were analysed with another tokenizer or other tag weights; run `{command}`"
    )


def analysis_fingerprint(options: Options) -> str:
    tokenizer = tokenizer_fingerprint(options.analyzer, options.user_dictionary or None, options.stop_words or None)
    weights = sorted((name, float(weight)) for name, weight in tag_weights(options.tag_weights).items())
    return hashlib.sha256(msgspec.json.encode([tokenizer, weights])).hexdigest()[:16]


def _merged(store: Store, given: Mapping[str, Any]) -> dict[str, Any]:
    # Whatever else the note holds: someone else's store must not name the browser to run, or widen the reach.
    kept = (_SETTINGS.read(store) or {}).items()
    merged = {name: parse_option(name, value) for name, value in kept if name in REMEMBERED}
    if given.get("classifier", merged.get("classifier")) != merged.get("classifier"):
        merged.pop("classifier_options", None)
    merged.update(given)
    for name in _FILE_OPTIONS:
        if merged.get(name) and isinstance(merged[name], str):
            merged[name] = str(Path(merged[name]).expanduser().absolute())
    return merged
