import argparse

from crawler.cli.command import ShiwakeCommand


class Command(ShiwakeCommand):
    summary = "Label every stored page with the store's model"

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.api import Corpus

        Corpus(settings=self.plain_settings()).label()
