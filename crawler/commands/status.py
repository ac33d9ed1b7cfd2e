import argparse

from crawler.command import ShiwakeCommand
from crawler.terminal import counted, show


class Command(ShiwakeCommand):
    summary = "Count the store's URLs by outcome, and show what is deferred"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print one line of JSON, with every deferred host")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.accounting import status_of
        from crawler.summary import first_few
        from pipelines.formats.jsonl import write_jsonl

        with self.store() as (store, _):
            status = status_of(store)
        if opts.json:
            write_jsonl("-", [status])
            return
        show(f"Store: {status.store}" + (f", being crawled by {status.crawling}" if status.crawling else ""))
        for url in status.directories:
            show(f"Directory: {url}")
        show(f"Listings: {status.listings:,}")
        if model := status.model:
            kind = f"provisional {model.classifier}" if model.provisional else model.classifier
            show(f"Model: {kind}, from {counted(model.examples, 'page')} at {model.trained_at}")
        show("URLs:")
        for outcome, number in (*status.outcomes.items(), ("total", status.urls)):
            show(f"  {outcome:<14}{number:>11,}")
        if status.deferred:
            show(f"Deferred on {counted(len(status.deferred), 'host')}:")
            for line in first_few([f"{origin}: {why}" for origin, why in status.deferred.items()]):
                show(line)
