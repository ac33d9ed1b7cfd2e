"""The formats that `import` reads, by the names that `--format` takes."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from classifiers.documents import CategoryPath
from pipelines.category_paths import show_path
from pipelines.db.tables import ListingSource
from pipelines.formats.incoming import IncomingPage, Tombstone, whole_text
from pipelines.formats.page_lines import read_page_lines
from pipelines.formats.readers import bookmarks, curlie, dmoz, opml, parquet, sheets, wacz, warc
from pipelines.formats.readers.listed import Listed, listed


class ListingFormat(NamedTuple):
    read: Callable[[IO[bytes], str], Iterator[Listed]]
    top_name: str
    """The category of listings that the file puts in none."""
    attribution: str = ""
    is_dump: bool = False
    """Of a whole directory, with index letters and an Adult branch."""


def _read_markdown(file: IO[bytes], name: str) -> Iterator[Listed]:
    # Here, since they are slow to import and no other format needs them.
    from crawler.directory.markdown import as_html
    from crawler.directory.reader import read_listings

    for each in read_listings(as_html(whole_text(file, name))):
        yield listed(name, each.url, each.section, each.title, each.description)


PAGE_READERS: dict[str, Callable[[IO[bytes], str], Iterator[IncomingPage | Tombstone | warc.Record]]] = {
    "jsonl": read_page_lines,
    "parquet": parquet.read_parquet,
    "warc": warc.read_warc,
    "wacz": wacz.read_wacz,
}
LISTING_FORMATS = {
    "curlie": ListingFormat(curlie.read_curlie, "Top", curlie.ATTRIBUTION, is_dump=True),
    "dmoz": ListingFormat(dmoz.read_dmoz, "Top", dmoz.ATTRIBUTION, is_dump=True),
    "bookmarks": ListingFormat(bookmarks.read_bookmarks, "Bookmarks"),
    "markdown": ListingFormat(_read_markdown, "Links"),
    "opml": ListingFormat(opml.read_opml, "Feeds"),
    "csv": ListingFormat(sheets.read_sheet, ""),
}


def source_of(name: str, kind: str, subtree: CategoryPath, under: CategoryPath) -> ListingSource:
    """The folder is no part of the key, so that no local path reaches an export."""
    short = "standard input" if name == "-" else Path(name).expanduser().absolute().name
    key = f"file:{short}" + (f" from {show_path(subtree)}" if subtree else "")
    key += f" under {show_path(under)}" if under else ""
    return ListingSource(key, short, kind, LISTING_FORMATS[kind].attribution)
