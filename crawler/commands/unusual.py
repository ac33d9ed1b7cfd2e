import argparse
import os
from contextlib import ExitStack
from typing import TYPE_CHECKING

from classifiers.errors import ShiwakeError
from crawler.cli.command import ShiwakeCommand
from crawler.cli.terminal import show
from crawler.reporting import live, say

if TYPE_CHECKING:
    from pipelines.options import Options
    from pipelines.search.index import SearchIndex
    from pipelines.unusual.given import GivenPage


class Command(ShiwakeCommand):
    summary = "Rank the pages on a topic, most unusual first"
    arguments = "KEYWORD... | --category PATH [--page URL_OR_FILE] [--json] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("keywords", nargs="*", metavar="KEYWORD", help="several mean AND")
        add("--category", default="", metavar="PATH", help="the topic is the pages labelled in or below PATH")
        add("--page", metavar="URL_OR_FILE", help="judge only this page; - for standard input")
        add("--json", action="store_true", help="print a line of JSON for each page")
        add("--limit", type=int, default=20, metavar="N", help="print so many pages (20)")
        add("--method", help="combined (the default), document-frequency or hit-counts")
        add("--index-terms", type=int, default=10, metavar="N", help="terms that stand for a page (10)")
        add("--threshold", type=float, default=0.1, metavar="B", help="a score above 1 - B is unusual (0.1)")
        add("--max-pages", type=int, default=1000, metavar="N", help="sample a topic with more pages (1000)")
        add("--counts", default="index", metavar="SOURCE", help="index (the default), mediawiki:URL or opensearch:URL")
        add("--ask-pages", type=int, default=20, metavar="N", help="ask a remote source about so many pages (20)")

    def execute(self, opts: argparse.Namespace) -> None:
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # The matrices are too small to gain from threads.
        from pipelines.formats.jsonl import write_jsonl
        from pipelines.search.index import SearchIndex
        from pipelines.unusual.query import Query
        from pipelines.unusual.ranking import find_unusual

        same = ("category", "method", "limit", "index_terms", "threshold", "max_pages", "ask_pages")
        query = Query(" ".join(opts.keywords), **{name: getattr(opts, name) for name in same})
        progress = _Progress()
        with self.store() as (store, options), ExitStack() as stack:
            with live(lambda: progress.line):
                index = SearchIndex(store, options, progress.indexing)
            page = self._given(index, options, opts.page) if opts.page else None
            counts = None
            if opts.counts != "index":
                from pipelines.hit_counts.opening import open_counts

                counts = stack.enter_context(open_counts(opts.counts, store, options))
                progress.line = "choosing terms to ask about"
                stack.enter_context(live(lambda: progress.line))
            ranking = find_unusual(index, query, page=page, counts=counts, progress=progress.asking)
        for note in ranking.notes:
            say(note)
        if opts.json:
            write_jsonl("-", ranking.pages)
            return
        for row in ranking.pages:
            verdict = "near-empty" if row.near_empty else "unusual" if row.unusual else "usual"
            show(f"{row.score:.3f}  {verdict:<10}  {row.url}")
            if row.terms:
                show(f"       {', '.join(row.terms)}")

    def _given(self, index: "SearchIndex", options: "Options", name: str) -> "GivenPage":
        from pipelines.db.tables import Page
        from pipelines.unusual.given import GivenPage

        if stored := index.store.one(Page, name.encode(errors="replace").decode()):
            return GivenPage.stored(index, index.store, stored)  # Spares importing the crawler.

        from crawler.operations.classifying import pages_named

        # A fetched page's store lasts only as long as the iterator.
        named = pages_named(self.settings_for(index.store), index.store, options, [name])
        _, found = next(named)
        if isinstance(found, ShiwakeError):
            raise found
        return GivenPage.stored(index, *found) if isinstance(found, tuple) else GivenPage.read(index, found)


class _Progress:
    line = "bringing the search index up to date"

    def indexing(self, done: int, total: int) -> None:
        self.line = f"indexing: {done:,} of {total:,} pages"

    def asking(self, done: int, most: int) -> None:
        if not done:
            say(f"this may take up to {most:,} queries; the answers are cached")
        self.line = f"asking for hit counts: {done:,} of at most {most:,}"
