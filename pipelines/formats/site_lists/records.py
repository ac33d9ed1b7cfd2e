"""What the readers of lists of sites take and give."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from classifiers.documents import CategoryPath
from pipelines.formats.incoming import Problem
from pipelines.formats.readers.delimited import is_address
from pipelines.net.urls import resolve

_SCHEME = re.compile("https?://", re.I)
_WRAPPING = " <>\"'「」\u200b\ufeff"
_LONGEST_ADDRESS = 2000


class SheetChoices(NamedTuple):
    """What the user said of a spreadsheet. A column is named by its heading, number or letter."""

    url_column: str = ""
    category_column: str | None = None
    """Several are joined by commas. Empty for none, and None to go by the headings."""
    sheet: str = ""


class Entry(NamedTuple):
    """A line or row. One without a `url` has a `fault`."""

    where: str
    input: str
    url: str = ""
    is_bare: bool = False
    """It was given without a scheme, so `url` is a guess."""
    path: CategoryPath = ()
    cells: tuple[str, ...] = ()
    """The other columns."""
    fault: str = ""


class Heading(NamedTuple):
    """Comes before a file's entries."""

    kind: str
    columns: Sequence[str] = ()
    """The names of the entries' `cells`."""
    note: str = ""
    """What was guessed, for the user to check."""


class Sitemap(NamedTuple):
    """A further file to read, named by a sitemap index or robots.txt."""

    url: str


Record = Heading | Entry | Sitemap | Problem
"""A Problem means that entries may be missing."""


def plain_address(cell: str) -> str:
    """The web address that a cell holds, perhaps typed in full width; empty if it holds none."""
    text = cell.strip().strip(_WRAPPING)
    # After an ordinary scheme, full-width characters may well be part of the path.
    if not text.isascii() and not _SCHEME.match(text):
        text = unicodedata.normalize("NFKC", text).replace("。", ".").replace("\u2212", "-").replace("\u2010", "-")
    if len(words := text.split()) > 1 and (any(map(is_address, words[1:])) or words[1][0] in "#(（"):
        text = words[0].rstrip(",;、")
    return text if len(text) <= _LONGEST_ADDRESS and is_address(text) else ""


def entry(where: str, cell: str, path: CategoryPath = (), cells: tuple[str, ...] = ()) -> Entry:
    address = plain_address(cell)
    is_bare = not _SCHEME.match(address)
    if address and (url := resolve(f"https://{address.removeprefix('//')}" if is_bare else address)):
        return Entry(where, cell, url, is_bare, path, cells)
    fault = f"{cell[:80]!r} is not a web address" if cell else "no address"
    return Entry(where, cell[:_LONGEST_ADDRESS], cells=cells, fault=fault)
