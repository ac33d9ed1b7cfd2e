import argparse

from crawler.cli.command import ShiwakeCommand


class Command(ShiwakeCommand):
    summary = "Train a model on the store's listed pages"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--classifier", metavar="NAME", help="a plugin's name or dotted path")
        parser.add_argument(
            "--categories", metavar="FILE", help="a path on each line, for a plugin that works from names"
        )

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.api import Corpus
        from pipelines.formats.url_rules import read_categories

        categories = read_categories(opts.categories) if opts.categories else []
        Corpus(settings=self.settings).train(opts.classifier, categories=categories, label=False)
