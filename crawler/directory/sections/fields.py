"""The category that a record names itself: in an attribute that a filter reads, a label or a table's column."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice, pairwise
from typing import Any

from crawler.directory import vocabulary
from crawler.directory.page import Page
from crawler.directory.reading import Path
from crawler.directory.records.finding import Record
from crawler.directory.wording import bare, category_name, squeezed

_ATTRIBUTE = re.compile(r"data-(?:categor(?:y|ies)|cat|genre|group|section)")
_CHIP = re.compile(r"(?<![a-z])(?:cat|category|genre)(?![a-z])", re.I)
_CONTROL = re.compile(r"data-(?:categor(?:y|ies)|cat|genre|group|section|filter|value)|value")


def own_categories(page: Page, records: Sequence[Record], paths: Sequence[Path]) -> list[list[Path]]:
    """Each record's sections. Fields count only where most records have one, and not all the same."""
    tables = {table for record in records if record.block.tag == "tr" and (table := _table_of(record)) is not None}
    cells = {row: name for table in tables for row, name in _category_cells(table).items()}
    # Under headings, an attribute only says the same again.
    values = ["" if path else _attribute(record) for record, path in zip(records, paths, strict=True)]
    labels = _labels(page) if any(values) else {}
    parts = Counter(part.strip() for value in set(values) for part in value.split(","))
    names = [
        [name] if record.block.box and (name := cells.get(record.block.box.element)) else _named(value, labels, parts)
        for record, value in zip(records, values, strict=True)
    ]
    # A row that unfolds below an entry goes with it.
    for number, (above, record) in enumerate(pairwise(records), 1):
        if not names[number] and any(link.address == above.lead.address for link in record.block.links):
            names[number] = names[number - 1]
    kinds = {name for each in names for name in each}
    is_sound = sum(map(bool, names)) > len(records) / 2 and 1 < len(kinds) < len(records)
    return [[(*path, name) for name in own if is_sound] or [path] for path, own in zip(paths, names, strict=True)]


def _attribute(record: Record) -> str:
    found = (
        value for box in record.lead.box.upward() for name, value in box.element.items() if _ATTRIBUTE.fullmatch(name)
    )
    parts = islice(record.block.box.element.iter("span", "div", "p", "a"), 40) if record.block.box else ()
    chips = (_text(part) for part in parts if not len(part) and _CHIP.search(part.get("class", "")))
    return str(next(chain(found, chips), ""))[:300]


def _labels(page: Page) -> dict[str, str]:
    """What the filter's buttons call each value."""
    labels: dict[str, str] = {}
    for box in page.boxes:
        if not box.links and box.end - box.start < 100:
            for name, value in box.element.items():
                if _CONTROL.fullmatch(name) and (label := category_name(page.text_of(box))):
                    labels.setdefault(squeezed(value), label)
    return labels


def _named(value: str, labels: dict[str, str], parts: Counter[str]) -> list[str]:
    if not value:
        return []
    if squeezed(value) in labels:
        return [labels[squeezed(value)]]
    words = [labels[word] for word in map(squeezed, re.split(r"[\s,|]+", value)) if word and word in labels]
    # A comma may be part of a name, unless what it divides is found apart too.
    is_list = any(parts[part.strip()] > 1 for part in value.split(","))
    names = words or [category_name(part) for part in (value.split(",") if is_list else [value])]
    return [name for name in names if any(map(str.isalpha, name)) and not vocabulary.NO_TOPIC.fullmatch(name)]


def _table_of(record: Record) -> Any:
    return next(record.lead.box.element.iterancestors("table"), None)


def _category_cells(table: Any) -> dict[Any, str]:
    """Each row's category: from the column of that name, or from a first column whose cells span rows."""
    rows = {row: cells for row in table.xpath("*/tr") if (cells := list(row.iterchildren("td", "th")))}
    heads = [bare(_text(cell)) for cell in next(iter(rows.values()), [])]
    column = next((n for n, head in enumerate(heads) if vocabulary.CATEGORIES.fullmatch(head)), None)
    if column is None and not any(_rows_spanned(cells[0]) > 1 for cells in rows.values()):
        return {}
    found, name, left = {}, "", 0
    for row, cells in rows.items():
        if not left and len(cells) > (column or 0):
            cell = cells[column or 0]
            is_entry = column is None and cell.find(".//a[@href]") is not None
            # A cell is often left empty where it would repeat the one above.
            name, left = "" if is_entry else category_name(_text(cell)) or name, _rows_spanned(cell)
        found[row], left = name, max(left - 1, 0)
    return found


def _rows_spanned(cell: Any) -> int:
    value = cell.get("rowspan", "").strip()
    return int(value) if value.isdecimal() and len(value) < 6 else 1


def _text(cell: Any) -> str:
    return " ".join("".join(cell.itertext()).split())
