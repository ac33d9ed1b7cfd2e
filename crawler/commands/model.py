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

        if opts.action == "save":
            Corpus(settings=self.plain_settings()).save_model(opts.file)
        else:
            Corpus(settings=self.scrapy_settings()).load_model(opts.file)
