"""The pages that `images` is told of: examples that a person names, and the pages of another search's results."""

from collections.abc import Sequence
from typing import NamedTuple

from scrapy.settings import Settings

from classifiers.errors import ShiwakeError
from crawler.fetching.addresses import Reach
from crawler.operations.classifying import pages_named
from crawler.operations.single_pages import fetched
from crawler.reporting import say
from crawler.taxonomy.directories import start_reach, start_url
from pipelines.corpus.lookup import page_at
from pipelines.corpus.offline_analysis import content_of
from pipelines.db.tables import Page, PageTerms
from pipelines.formats.incoming import IncomingPage, Problem
from pipelines.images.ranking import terms_of_page
from pipelines.images.results_file import Result, read_results
from pipelines.options import Options
from pipelines.search.index import SearchIndex
from pipelines.text.content import Image


class Given(NamedTuple):
    examples: dict[str, PageTerms]
    results: list[tuple[Page, Image]] | None


def gather(settings: Settings, index: SearchIndex, options: Options, names: Sequence[str], file: str | None) -> Given:
    """All in one crawl. A bad example is an error; a bad row is only reported."""
    rows = _rows(file) if file else []
    typed = {name: start_url(name) for name in names if "://" in name}
    examples = {}
    for name, found in pages_named(settings, index.store, options, [name for name in names if name not in typed]):
        if isinstance(found, ShiwakeError):
            raise found
        if isinstance(found, IncomingPage):
            examples[name] = index.terms_of(content_of(found, index.analyser)[0])

    pages = {url: page_at(index.store, url) for url in (*typed.values(), *(row.page for row in rows))}
    # Only an address that the user typed vouches for a private host.
    missing = {
        url: start_reach(url, options.contact) if url in typed.values() else Reach[options.import_reach.upper()]
        for url, page in pages.items()
        if not isinstance(page, Page)
    }
    if missing:
        with fetched(settings, index.store, options, missing, 0) as scratch:
            pages |= {url: page_at(scratch, url) for url in missing}

    for name, url in typed.items():
        if isinstance(page := pages[url], str):
            raise ShiwakeError(f"cannot read {name}: {page}")
        examples[name] = terms_of_page(index, page)
    results = []
    for row in rows:
        if isinstance(page := pages[row.page], str):
            say(f"{row.where}: left out, {row.page}: {page}")
        else:
            results.append((page, Image(row.image, row.alt)))
    if file and not results:
        raise ShiwakeError(f"none of the pages in {file} could be read")
    return Given(examples, results if file else None)


def _rows(file: str) -> list[Result]:
    rows = []
    for row in read_results(file):
        if isinstance(row, Problem):
            say(str(row))
        else:
            rows.append(row)
    if not rows:
        raise ShiwakeError(f"{file} has no row with an image and a page")
    return rows
