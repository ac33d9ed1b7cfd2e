import argparse

from classifiers.errors import ShiwakeError
from crawler.cli.command import ShiwakeCommand
from crawler.cli.terminal import printable, show
from crawler.reporting import say


class Command(ShiwakeCommand):
    summary = "Print the categories of URLs or files, with scores and the terms that decided"
    arguments = "URL_OR_FILE... [--json] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "names",
            nargs="+",
            metavar="URL_OR_FILE",
            help="HTML, text, or pages as JSON Lines, WARC or WACZ; - for standard input",
        )
        add("--json", action="store_true", help="print a line of JSON for each")
        add("--fetch", action="store_true", help="fetch a URL even if the store holds it")
        add(
            "--depth", type=int, choices=range(3), default=0, help="also fetch the pages so many links away, as context"
        )

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.operations.classifying import pages_named
        from crawler.operations.labelling import verdict_line
        from pipelines.formats.jsonl import write_jsonl
        from pipelines.labeller import Labeller

        with self.store() as (store, options):
            labeller = Labeller(store, options)
            for name, found in pages_named(
                self.settings, store, options, opts.names, opts.depth, fresh=opts.fetch, several=True
            ):
                if isinstance(found, ShiwakeError):
                    say(f"shiwake: {found}")
                    self.exitcode = 1
                    continue
                verdicts = (
                    labeller.classify_stored(*found) if isinstance(found, tuple) else labeller.classify_page(found)
                )
                if opts.json:
                    write_jsonl("-", [{"input": printable(name), "predicted": verdicts}])
                    continue
                show(name)
                for line in map(verdict_line, verdicts) if verdicts else ["none of these categories"]:
                    show(f"  {line}")
