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
        from classifiers.errors import ShiwakeError
        from classifiers.registry import find_classifier
        from crawler.operations.labelling import train
        from pipelines.corpus.policies import check_training_settings
        from pipelines.formats.url_rules import read_categories
        from pipelines.remembered import TRAINING_OPTIONS, remember

        categories = read_categories(opts.categories) if opts.categories else None
        with self.store(create=bool(categories), classifier=opts.classifier) as (store, options):
            check_training_settings(options)
            if categories and not find_classifier(options.classifier).knows_names:
                raise ShiwakeError(f"{options.classifier} cannot work from names alone; add --classifier embedding")
            train(store, options, categories or ())
            remember(store, {name: getattr(options, name) for name in TRAINING_OPTIONS})
