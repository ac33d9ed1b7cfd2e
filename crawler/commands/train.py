import argparse
from pathlib import Path

from crawler.cli.command import ShiwakeCommand


class Command(ShiwakeCommand):
    summary = "Train a model on the store's listed pages and tree"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--classifier", metavar="NAME", help="a plugin's name or dotted path")
        tree = parser.add_mutually_exclusive_group()
        tree.add_argument(
            "--categories",
            metavar="FILE",
            type=Path,
            help="a tree to keep, and to label the pages into: paths, an outline, or a table of tiers or of parents",
        )
        tree.add_argument(
            "--no-categories", dest="categories", action="store_const", const=[], help="drop the tree that it keeps"
        )

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.api import Corpus

        # Predictions from another tree would be of no use.
        has_new_tree = opts.categories is not None
        Corpus(settings=self.plain_settings()).train(opts.classifier, categories=opts.categories, label=has_new_tree)
