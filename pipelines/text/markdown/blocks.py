"""Where a line of text belongs. Blocks and containers are equal only to themselves, so lines group by identity."""

from dataclasses import dataclass


@dataclass(eq=False, slots=True)
class Paragraph:
    separator: str = "\n"


@dataclass(eq=False, slots=True)
class Heading:
    level: int


@dataclass(eq=False, slots=True)
class Code:
    language: str


@dataclass(eq=False, slots=True)
class Table:
    header: int | None
    """The row that names the columns."""


@dataclass(eq=False, slots=True)
class Quote:
    pass


@dataclass(eq=False, slots=True)
class Item:
    of: object
    """The same for all items of a list."""
    number: int | None


Block = Paragraph | Heading | Code | Table
Container = Quote | Item


@dataclass(slots=True)
class Line:
    text: str
    block: Block
    containers: tuple[Container, ...] = ()
    """Outermost first."""
    blanks: int = 0
    """The blank lines before a line of code."""
    row: int = 0
    columns: tuple[int, ...] = ()
    """In a table, the column of each part of the text between tabs."""
