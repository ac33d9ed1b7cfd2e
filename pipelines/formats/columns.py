"""The types of a table's columns, from which each format derives its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

Scalar = Literal["string", "int64", "float64", "bool", "date", "time"]
"""In a row, a date or a time is ISO 8601 text. Any value may be null or missing."""


@dataclass(frozen=True)
class ListOf:
    item: "ColumnType"


ColumnType: TypeAlias = "Scalar | ListOf | dict[str, ColumnType]"
"""A dict is a struct."""
Columns = Mapping[str, ColumnType]
Row = Mapping[str, Any]
RowWriter = Callable[[Row], object]

PATH = ListOf("string")
PATHS = ListOf(PATH)
GUESSES = ListOf({"path": PATH, "score": "float64"})
