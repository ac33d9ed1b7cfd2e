import argparse

from crawler.command import ShiwakeCommand


class Command(ShiwakeCommand):
    summary = "Train a model on the store's listed pages"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--classifier", metavar="NAME", help="a plugin's name or dotted path")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.labelling import train
        from pipelines.remembered import check_analysis, remember

        with self.store(classifier=opts.classifier) as (store, options):
            check_analysis(store, options)
            train(store, options)
            remember(store, {"classifier": options.classifier, "classifier_options": options.classifier_options})
