import argparse

from classifiers.errors import ShiwakeError
from crawler.cli.command import ShiwakeCommand
from crawler.cli.terminal import show
from crawler.reporting import counted, say


class Command(ShiwakeCommand):
    summary = "List the pages that the directory has probably filed in the wrong category"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print a line of JSON for each")
        parser.add_argument("--limit", type=int, default=50, metavar="N", help="at most N pages (default 50)")
        parser.add_argument("--min-score", type=float, default=0.5, metavar="SCORE", help="how sure the model must be")

    def execute(self, opts: argparse.Namespace) -> None:
        from pipelines.category_paths import show_path
        from pipelines.formats.jsonl import write_jsonl
        from pipelines.labeller import Labeller
        from pipelines.misfiled import misfiled_pages

        if opts.limit < 1 or not 0 <= opts.min_score <= 1:
            raise ShiwakeError("--limit must be at least 1, and --min-score from 0 to 1")
        with self.store() as (store, options):
            pages = misfiled_pages(store, Labeller(store, options), opts.min_score, opts.limit)
        if opts.json:
            write_jsonl("-", pages)
        for page in () if opts.json else pages:
            show(f"{page.predicted.score:.2f}  {page.url}  {page.title}")
            show(
                f"      listed in {', '.join(map(show_path, page.labels))}; looks like {show_path(page.predicted.path)}"
            )
        say(f"{counted(len(pages), 'page')} shown.")
