import argparse

from crawler.cli.command import ShiwakeCommand
from crawler.cli.terminal import show
from crawler.reporting import counted


class Command(ShiwakeCommand):
    summary = "Count the store's URLs by outcome, and show the last run and what is deferred or held"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print one line of JSON, with every deferred host")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.reports.accounting import status_of
        from crawler.reports.summary import first_few, held_lines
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
        again = status.queued - status.outcomes.get("queued", 0) - status.requests
        show(f"In the queue: {status.queued:,}" + (f", of which {again:,} for another visit" if again else ""))
        if run := status.last_run:
            said = "; ".join(filter(None, (run.result, run.counts, run.reason)))
            show(f"Last run: {run.run}, {run.command} at {run.at}: {said}")
        if status.settings:
            show("Kept: " + ", ".join(f"{name}={value}" for name, value in status.settings.items()))
        if model := status.model:
            kind = f"provisional {model.classifier}" if model.provisional else model.classifier
            kind = f"loaded {kind}" if model.loaded else kind
            source = counted(model.examples, "page") if model.examples else "the categories' names"
            show(f"Model: {kind}, from {source} at {model.trained_at}")
        show("URLs by their last outcome:")
        for outcome, number in (*status.outcomes.items(), ("total", status.urls)):
            show(f"  {outcome:<14}{number:>11,}")
        if status.deferred:
            show(f"Deferred on {counted(len(status.deferred), 'host')}:")
            for line in first_few([f"{origin}: {why}" for origin, why in status.deferred.items()]):
                show(line)
        for line in held_lines(list(status.held.items())):
            show(line)
