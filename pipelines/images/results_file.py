"""An image search's results, from JSON Lines or from CSV as a spreadsheet saves it."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import Problem, open_input, whole_text
from pipelines.formats.readers.sheet_columns import is_address
from pipelines.net.urls import resolve

_SUFFIX = "(の?(ur[li]|link|src|address|リンク|アドレス))?"
_HEADINGS = {
    "image": re.compile(f"(image|img|picture|photo|src|content|original|画像|写真){_SUFFIX}"),
    "page": re.compile(f"(page|(source|host|web)(page)?|context|(掲載|元)?ページ|掲載元){_SUFFIX}"),
    "alt": re.compile("alt(text)?|caption|代替テキスト"),
    "url": re.compile("ur[li]|link"),
}
_IMAGE_FILE = re.compile(r"\.(jpe?g|png|gif|webp|avif|svg|bmp)($|\?)", re.I)


class Result(NamedTuple):
    where: str
    image: str
    page: str
    alt: str


def read_results(name: str) -> Iterator[Result | Problem]:
    with open_input(name) as file:
        text = whole_text(file, name).rstrip("\x1a")
    if re.match(r"\s*\[\s*[{\]]", text):
        try:
            items = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise ShiwakeError(f"{name} is not JSON: {error}") from None
        yield from (_from_object(f"{name}, item {number}", item) for number, item in enumerate(items, 1))
    elif re.search(r'^\s*\{\s*"', text[:4096], re.M):
        yield from _json_lines(text, name)
    elif text.strip():
        yield from _sheet(text, name)


def _json_lines(text: str, name: str) -> Iterator[Result | Problem]:
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line := line.strip().strip("\ufeff"):
            try:
                yield _from_object(f"{name}, line {number}", json.loads(line))
            except (ValueError, RecursionError):
                yield Problem(f"{name}, line {number}", "not JSON")


def _from_object(where: str, item: object) -> Result | Problem:
    if not isinstance(item, dict) or not (columns := _headed(item)):
        return Problem(where, "expected an object with `image` and `page`")
    return _result(where, [value if isinstance(value, str) else "" for value in item.values()], columns)


def _sheet(text: str, name: str) -> Iterator[Result | Problem]:
    delimiter, start, columns = _layout(text, name)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line, width = 1, 0
    try:
        for number, row in enumerate(reader):
            where, spans, line = f"{name}, line {line}", reader.line_num > line, reader.line_num + 1
            if number < start or _headed(row):
                width = len(row)
            elif spans and any(re.search(r"[\r\n].*https?://", cell) for cell in row):
                yield Problem(where, f"a quotation mark is not closed, and takes in the rows down to line {line - 1}")
            elif width > 1 and any(row[width:]):
                yield Problem(where, f"more cells than headings; put a cell that holds {delimiter!r} in quotes")
            elif "".join(row).strip():
                yield _result(where, row, columns)
    except csv.Error as error:
        yield Problem(f"{name}, line {line}", f"{error}; the rest was not read")


def _layout(text: str, name: str) -> tuple[str, int, dict[str, int]]:
    """The delimiter, how many rows come before the data, and the columns."""
    tables: dict[str, list[list[str]]] = {delimiter: [] for delimiter in "\t,;|"}
    for delimiter, rows in tables.items():
        with suppress(csv.Error):
            rows += islice(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True), 50)
        for number, row in enumerate(rows):
            if columns := _headed(row):
                return delimiter, number + 1, columns
    for delimiter, rows in tables.items():
        for row in rows:
            addresses = [column for column, cell in enumerate(row) if is_address(cell.strip())]
            images = [column for column in addresses if _IMAGE_FILE.search(row[column].strip())]
            if len(addresses) == 2 and len(images) == 1:
                return delimiter, 0, {"image": images[0], "page": sum(addresses) - images[0]}
    raise ShiwakeError(f"cannot tell which columns of {name} hold the addresses; head them `image` and `page`")


def _headed(names: Iterable[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for column, name in enumerate(names):
        plain = re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", name[:80]).lower())
        for role, heading in _HEADINGS.items():
            if heading.fullmatch(plain):
                columns.setdefault(role, column)
    if "url" in columns:
        columns.setdefault("page" if "image" in columns else "image", columns.pop("url"))
    return columns if {"image", "page"} <= columns.keys() else {}


def _result(where: str, row: Sequence[str], columns: dict[str, int]) -> Result | Problem:
    cells = {role: "".join(row[at : at + 1]).encode(errors="replace").decode().strip() for role, at in columns.items()}
    if not (page := _address(cells["page"])):
        return Problem(where, f"the page {cells['page'][:80]!r} is not a web address")
    if not (image := resolve(cells["image"], page) if cells["image"].startswith("/") else _address(cells["image"])):
        return Problem(where, f"the image {cells['image'][:80]!r} is not a web address")
    return Result(where, image, page, cells.get("alt", ""))


def _address(cell: str) -> str | None:
    if re.match("https?://", cell, re.I):
        return resolve(cell)
    is_bare = is_address(cell) and not _IMAGE_FILE.search(cell.removeprefix("//").partition("/")[0])
    return resolve(f"http://{cell.removeprefix('//')}") if is_bare else None
