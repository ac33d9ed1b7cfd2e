"""A row as a spreadsheet's cells, which hold no lists or structs."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from pipelines.formats.columns import GUESSES, PATHS, Columns, ListOf, Row, Scalar

Cell = str | int | float | bool | None
_AMBIGUOUS = re.compile(r'[>;"]|^\s|\s$|^$')


def sheet_columns(columns: Columns) -> dict[str, Scalar]:
    """A struct's fields are columns of their own. Predictions add the best `score`, to sort by, and all `scores`."""
    flat: dict[str, Scalar] = {}
    for name, kind in columns.items():
        if isinstance(kind, dict):
            flat |= sheet_columns({f"{name}_{field}": each for field, each in kind.items()})
        elif kind == GUESSES:
            flat |= {name: "string", "score": "float64", "scores": "string"}
        else:
            flat[name] = "string" if isinstance(kind, ListOf) or kind in ("date", "time") else kind
    return flat


def cells_of(row: Row, columns: Columns) -> list[Cell]:
    """In the order of `sheet_columns`."""
    cells: list[Cell] = []
    for name, kind in columns.items():
        value: Any = row.get(name)
        if isinstance(kind, str):
            cells.append(value)
        elif isinstance(kind, dict):
            cells += cells_of(value or {}, kind)
        elif kind == GUESSES:
            scores = [guess["score"] for guess in value or ()]
            paths = _paths_text(guess["path"] for guess in value or ())
            cells += [paths, max(scores, default=None), "; ".join(map(str, scores))]
        else:
            cells.append(_paths_text(value or ()) if kind == PATHS else ", ".join(value or ()))
    return cells


def _paths_text(paths: Iterable[Sequence[str]]) -> str:
    """`Arts > Music; Science`. A name that holds either mark is quoted as in JSON."""
    return "; ".join(" > ".join(map(_name_text, path)) for path in paths)


def _name_text(name: str) -> str:
    return json.dumps(name, ensure_ascii=False) if _AMBIGUOUS.search(name) else name
