import argparse

from crawler.cli.command import ShiwakeCommand


class Command(ShiwakeCommand):
    summary = "Save the store's model to a file, or load one and label the pages with it"
    arguments = "save FILE | load FILE [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("action", choices=("save", "load"))
        parser.add_argument("file", metavar="FILE", help="the model file; - for standard output or input")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.api import Corpus

        corpus = Corpus(settings=self.settings)
        if opts.action == "save":
            corpus.save_model(opts.file)
        else:
            corpus.load_model(opts.file)
