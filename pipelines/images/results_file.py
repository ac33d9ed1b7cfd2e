"""An image search's results, from JSON Lines or from CSV as a spreadsheet saves it."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import Problem, open_input, whole_text
from pipelines.formats.readers.delimited import Layout, data_rows, is_address, plain_heading, sample_tables, with_scheme
from pipelines.net.urls import resolve
from pipelines.text.spans import one_line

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
    layout, columns = _layout(text, name)
    for row in data_rows(text, name, layout):
        yield row if isinstance(row, Problem) else _result(row.where, row.cells, columns)


def _layout(text: str, name: str) -> tuple[Layout, dict[str, int]]:
    tables = sample_tables(text)
    for delimiter, rows in tables.items():
        for number, row in enumerate(rows):
            if columns := _headed(row):
                return Layout(delimiter, number + 1, row), columns
    for delimiter, rows in tables.items():
        for row in rows:
            addresses = [column for column, cell in enumerate(row) if is_address(cell)]
            images = [column for column in addresses if _IMAGE_FILE.search(row[column])]
            if len(addresses) == 2 and len(images) == 1:
                return Layout(delimiter), {"image": images[0], "page": sum(addresses) - images[0]}
    raise ShiwakeError(f"cannot tell which columns of {name} hold the addresses; head them `image` and `page`")


def _headed(names: Iterable[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for column, name in enumerate(names):
        for role, heading in _HEADINGS.items():
            if heading.fullmatch(plain_heading(name)):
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
    return Result(where, image, page, one_line(cells.get("alt", "")))


def _address(cell: str) -> str | None:
    if re.match("https?://", cell, re.I):
        return resolve(cell)
    is_bare = is_address(cell) and not _IMAGE_FILE.search(cell.removeprefix("//").partition("/")[0])
    return resolve(with_scheme(cell)) if is_bare else None
