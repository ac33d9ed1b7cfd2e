import argparse

from crawler.cli.command import RunCommand


class Command(RunCommand):
    summary = "Fetch the pages and directories that are due again, and update the labels"
    arguments = "[--all] [--watch] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--all", action="store_true", help="ignore due dates and cached robots.txt")
        parser.add_argument("--watch", action="store_true", help="keep running, and sleep until more is due")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.operations.crawl import checked_options
        from crawler.operations.recrawl import run_recrawl
        from crawler.operations.watching import Watch

        with self.store() as (store, _):
            if opts.watch:
                Watch(store, checked_options(self.settings_for(store), store, self.given())).run(
                    everything_first=opts.all
                )
            else:
                run_recrawl(self.settings_for(store), store, everything=opts.all)
