"""Reading pages from JSON Lines, in the shape that `export` writes."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.category_paths import parse_path, standard_path
from pipelines.clock import parse_timestamp, timestamp
from pipelines.formats.incoming import IncomingPage, Problem, Tombstone
from pipelines.labels.page_labels import SOURCES
from pipelines.net.urls import resolve
from pipelines.text.content import FIELDS, MAX_FIELD_LENGTH, Field
from pipelines.text.fields.dates import date_in
from pipelines.text.scripts import JAPANESE
from pipelines.text.spans import one_line

MOST_PAGE_BYTES = 5 * 2**20
_MOST_LINE_BYTES = 32 * 2**20
_MOST_LEVELS, _MOST_LABELS, _MOST_NAME = 30, 1000, 2000
_BREAK_IN_JAPANESE = re.compile(f"\n(?<=[{JAPANESE}]\n)(?=[{JAPANESE}、。])")


def read_page_lines(file: IO[bytes], name: str, default_url: str = "") -> Iterator[IncomingPage | Tombstone | Problem]:
    number = 0
    while line := file.readline(_MOST_LINE_BYTES):
        number += 1
        where = f"{name}, line {number}"
        if number == 1 and (fault := _not_json_lines(line)):
            yield Problem(name, fault)
            return
        if len(line) == _MOST_LINE_BYTES:
            while line and not line.endswith(b"\n"):
                line = file.readline(2**20)
            yield Problem(where, f"longer than {_MOST_LINE_BYTES // 2**20} MiB")
        elif line.strip(b" \t\r\n\x1a\xef\xbb\xbf"):
            try:
                yield _page(where, json.loads(line.decode("utf-8-sig")), default_url)
            except UnicodeDecodeError:
                yield Problem(where, "not UTF-8")
            except json.JSONDecodeError as error:
                yield Problem(where, f"not JSON ({error.msg}, at column {error.colno})")
            except (ValueError, RecursionError, ShiwakeError) as error:
                yield Problem(where, str(error))


def read_page_row(where: str, row: dict[str, Any], default_url: str = "") -> IncomingPage | Tombstone | Problem:
    """For another format's row, given as the values that JSON would have."""
    try:
        return _page(where, row, default_url)
    except (ValueError, ShiwakeError) as error:
        return Problem(where, str(error))


def _not_json_lines(first: bytes) -> str:
    if first.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "it is UTF-16; save it as UTF-8"
    start = first.removeprefix(b"\xef\xbb\xbf").strip()
    if start == b"{" or re.match(rb"\[\s*(\{|$)", start):
        return "it is one JSON document, not an object on each line; `jq -c` converts it"
    return ""


def _page(where: str, given: object, default_url: str) -> IncomingPage | Tombstone:
    if not isinstance(given, dict):
        raise ValueError("not a JSON object")
    # NaN is how pandas leaves a field out.
    row = {name.strip().lower(): None if value != value else value for name, value in given.items()}
    if not (url := resolve(_text(row, "url").strip() or default_url)):
        raise ValueError('"url" must be a whole http(s) address' if row.get("url") else 'no "url"')
    if row.get("html") is None and row.get("text") is None:
        if row.get("deleted") is True:
            return Tombstone(url)
        raise ValueError('no "html" or "text"')
    kind, text = ("html", _text(row, "html")) if row.get("html") else ("plain", _text(row, "text"))
    if kind == "plain" and row.get("text_kind") == "markdown":
        kind = "markdown"
    elif kind == "plain" and row.get("text_kind"):
        # An export has a block on each line. A blank line keeps two from being joined as hard-wrapped Japanese is.
        text = _BREAK_IN_JAPANESE.sub("\n\n", text)
    if len(body := text.encode(errors="replace")) > MOST_PAGE_BYTES:
        raise ValueError(f"the page is larger than {MOST_PAGE_BYTES // 2**20} MiB")
    source = _text(row, "label_source").strip().lower()
    if source not in ("", *SOURCES):
        raise ValueError(f'"label_source" must be one of {", ".join(SOURCES)}')
    labels = None if row.get("labels") is None else _labels(row["labels"])
    if labels == () and not source and "label_source" in row:
        source = "inherited"  # An export says that this page inherits nothing.
    return IncomingPage(
        where,
        url,
        (("Content-Type", f"text/{kind}; charset=utf-8"),),
        body,
        title=_text(row, "title"),
        site=_name(_text(row, "site")) or None,
        language=_name(_text(row, "language")).lower().replace("_", "-").partition("-")[0] or None,
        fetched_at=moment_of(row.get("fetched_at"), "fetched_at"),
        depth=_depth(row.get("depth")),
        labels=labels,
        source=next((each for each in SOURCES if each == source), "listed"),
        fields=_fields(row),
        link_share=_link_share(row.get("quality")),
    )


def _fields(row: dict[str, Any]) -> dict[Field, str]:
    """Other programs' files use these names for other things, so a value of the wrong kind is passed over."""
    given: dict[Field, str] = {}
    for name in FIELDS:
        if value := row.get(name):
            values = value if isinstance(value, list) else [value]
            given[name] = one_line(", ".join(each for each in values if isinstance(each, str)))[:MAX_FIELD_LENGTH]
    if "published" in given:
        given["published"] = date_in(given["published"])
    if "canonical_url" in given:
        given["canonical_url"] = resolve(given["canonical_url"]) or ""
    return {name: value for name, value in given.items() if value}


def _link_share(quality: object) -> float | None:
    share = quality.get("link_share") if isinstance(quality, dict) else None
    return float(share) if isinstance(share, int | float) and 0 <= share <= 1 else None


def _text(row: dict[str, Any], name: str) -> str:
    value = row.get(name)
    if isinstance(value, list | dict | bool):
        raise ValueError(f'"{name}" must be a string')
    return "" if value is None else str(value)


def _name(text: str) -> str:
    if len(text) > _MOST_NAME:
        raise ValueError(f"a name is longer than {_MOST_NAME} characters")
    return one_line(text)


def _labels(value: object) -> tuple[CategoryPath, ...]:
    if isinstance(value, str) and not value.lstrip().startswith("["):
        value = [list(path)] if (path := parse_path(value)) else []
    elif isinstance(value, list) and all(isinstance(each, str) and (len(value) == 1 or "/" in each) for each in value):
        # Several bare names could be one path or several, and are refused below.
        value = [list(parse_path(each)) for each in value]
    if not isinstance(value, list) or not all(isinstance(path, list) for path in value):
        raise ValueError('"labels" must be a list of paths, such as [["Arts", "Music"]] for one category')
    if len(value) > _MOST_LABELS or any(len(path) > _MOST_LEVELS for path in value):
        raise ValueError(f"more than {_MOST_LABELS} labels, or {_MOST_LEVELS} levels in one")
    if not all(type(name) in (str, int) for path in value for name in path):
        raise ValueError("a category's name must be a string")
    paths = (standard_path(filter(None, (_name(str(name)) for name in path))) for path in value)
    return tuple(sorted(set(filter(None, paths))))


def _depth(value: object) -> int | None:
    if value is None or value == "":
        return None
    if not re.fullmatch(r"\d\d?(\.0)?", str(value).strip(), re.ASCII):
        raise ValueError('"depth" must be a small whole number')
    return int(float(str(value)))


def moment_of(value: object, field: str) -> str | None:
    if value is None or value == "":
        return None
    try:
        if isinstance(value, int | float):
            # pandas writes milliseconds.
            return timestamp(value / 1000 if value > 10**11 else value)
        return parse_timestamp(str(value))
    except (ValueError, OverflowError, OSError):
        raise ValueError(f'"{field}" is {str(value)[:40]!r}; write it as 2026-01-31T09:00:00Z') from None
