import argparse

from crawler.cli.command import ShiwakeCommand
from crawler.cli.terminal import printable, show
from crawler.reporting import say


class Command(ShiwakeCommand):
    summary = "Print the categories of URLs or files, with scores and the terms that decided"
    arguments = "URL_OR_FILE... [--model FILE] [--json] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument
        add(
            "names",
            nargs="+",
            metavar="URL_OR_FILE",
            help="HTML, text, or pages as JSON Lines, WARC or WACZ; - for standard input",
        )
        add("--model", metavar="FILE", help="use a saved model, with no store")
        add("--json", action="store_true", help="print a line of JSON for each")
        add("--fetch", action="store_true", help="fetch a URL even if the store holds it")
        add(
            "--depth", type=int, choices=range(3), default=0, help="also fetch the pages so many links away, as context"
        )

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.api import Corpus, ModelFile
        from crawler.operations.labelling import verdict_line
        from pipelines.formats.jsonl import write_jsonl

        model = (
            ModelFile(opts.model, self.scrapy_settings())
            if opts.model is not None
            else Corpus(settings=self.scrapy_settings())
        )
        for result in model.classify_files(opts.names, fetch=opts.fetch, depth=opts.depth):
            if result.error:
                say(f"shiwake: {result.error}")
                self.exitcode = 1
            elif opts.json:
                write_jsonl("-", [{"input": printable(result.input), "predicted": result.predicted}])
            else:
                show(result.input)
                for line in map(verdict_line, result.predicted) if result.predicted else ["none of these categories"]:
                    show(f"  {line}")
