import argparse
from functools import partial

from classifiers.errors import ShiwakeError
from crawler.cli.command import ShiwakeCommand
from crawler.reporting import say


class Command(ShiwakeCommand):
    summary = "Fetch held pages again now, and believe what they say"
    arguments = "URL... | --all [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("urls", nargs="*", metavar="URL", help="a page or category page that is held")
        parser.add_argument("--all", action="store_true", help="everything that is held")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.freshness.holding import held_at
        from crawler.operations.recrawl import run_recrawl
        from crawler.state.due import queue_accepted
        from pipelines.db.tables import Held

        if bool(opts.urls) == opts.all:
            raise ShiwakeError("name the URLs to accept, or give --all; `shiwake status` shows what is held")
        with self.store() as (store, _):
            if held := store.find(Held, {}) if opts.all else held_at(store, opts.urls):
                queue = partial(queue_accepted, keys=[each.key for each in held])
                run_recrawl(self.settings_for(store), store, queue=queue)
            else:
                say("Nothing is held.")
