import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from classifiers.errors import ShiwakeError
from crawler.cli.command import ShiwakeCommand
from crawler.cli.terminal import show
from crawler.reporting import counted, live, say

if TYPE_CHECKING:
    from pipelines.images.ranking import Ranking


class Command(ShiwakeCommand):
    summary = "Rank the images on pages that mention a keyword by whether the page is really about it"
    arguments = "KEYWORD... [--json] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add("keyword", nargs="+", metavar="KEYWORD", help="several words mean AND")
        add("--json", action="store_true", help="print a line of JSON for each")
        add("--limit", type=int, default=50, metavar="N", help="at most N images (default 50)")
        add("--against", action="append", default=[], metavar="KEYWORD", help="a rival subject; may be repeated")
        add("--relevant", action="append", default=[], metavar="URL_OR_FILE", help="a page that is on the subject")
        add("--irrelevant", action="append", default=[], metavar="URL_OR_FILE", help="a page that is not")
        add("--from", dest="results", metavar="FILE", help="re-rank these images and pages (JSON Lines or CSV)")
        add("--html", metavar="FILE", help="also write a gallery")
        add("--max-pages", type=int, metavar="N", help="read at most N of the keyword's pages (default 600)")
        add("--alt-weight", type=float, metavar="WEIGHT", help="of alt text and captions (default 0.5)")

    def execute(self, opts: argparse.Namespace) -> None:
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # The matrices are too small to gain from threads.
        from pipelines.formats.jsonl import write_jsonl
        from pipelines.formats.output import open_output
        from pipelines.images.gallery import render_gallery

        if opts.limit < 1 or (opts.max_pages is not None and opts.max_pages < 3):
            raise ShiwakeError("--limit must be at least 1, and --max-pages at least 3")
        if not 0 <= (opts.alt_weight or 0) <= 100:
            raise ShiwakeError("--alt-weight must be from 0 to 100")
        if opts.html == "-" and opts.json:
            raise ShiwakeError("--json and --html - cannot share standard output")
        inputs = [Path(name) for name in (*opts.relevant, *opts.irrelevant, opts.results) if name]
        if opts.html and any(each.resolve() == Path(opts.html).resolve() for each in inputs):
            raise ShiwakeError(f"--html would overwrite {opts.html}, which is also an input")
        keyword = " ".join(opts.keyword)
        ranking = self._rank(keyword, opts)
        images = ranking.images[: opts.limit]
        if opts.html:
            with open_output(opts.html) as file:
                file.write(render_gallery(keyword, images).encode(errors="replace"))
        if opts.json:
            write_jsonl("-", images)
        for each in () if opts.json or opts.html == "-" else images:
            show(f"{each.score:.2f}  {'relevant' if each.relevant else 'rejected'}  {each.image}  {each.alt}".rstrip())
            show(f"      on {each.page}")
        if ranking.pages_read < ranking.hits:
            say(f"Read a sample of {ranking.pages_read:,} of {ranking.hits:,} pages; --max-pages reads more.")
        if ranking.unread:
            say(f"To bound the work, the text around {counted(ranking.unread, 'image')} was not read.")
        say(
            f"{counted(len(ranking.images), 'image')}, {sum(each.relevant for each in ranking.images):,} relevant,"
            f" {len(images):,} shown; {ranking.dropped:,} dropped as decoration."
        )

    def _rank(self, keyword: str, opts: argparse.Namespace) -> "Ranking":
        from pipelines.images.ranking import rank_images
        from pipelines.search.index import SearchIndex

        with self.store() as (store, options):
            lines = ["Updating the search index"]
            with live(lambda: lines[-1]):
                index = SearchIndex(store, options, lambda done, of: lines.append(f"Indexed {done:,} of {of:,} pages"))
            for each in (keyword, *opts.against):
                index.keywords(each)  # Refused before anything is fetched.
            given = {name: value for name in ("max_pages", "alt_weight") if (value := getattr(opts, name)) is not None}
            if opts.relevant or opts.irrelevant or opts.results:
                from crawler.operations.image_results import gather

                names = [*opts.relevant, *opts.irrelevant]
                examples, given["results"] = gather(self.settings_for(store), index, options, names, opts.results)
                given["relevant"] = [examples[name] for name in opts.relevant]
                given["irrelevant"] = [examples[name] for name in opts.irrelevant]
            return rank_images(index, keyword, against=opts.against, **given)
