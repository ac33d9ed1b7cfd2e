import argparse

from crawler.cli.command import ShiwakeCommand
from crawler.cli.terminal import show


class Command(ShiwakeCommand):
    summary = "Tell how a URL was found, what happened to it, and which rule decided"
    arguments = "URL [--json] [options]"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("url", metavar="URL")
        parser.add_argument("--json", action="store_true", help="print one line of JSON")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.operations.labelling import verdict_line
        from crawler.reports.accounting import story_of
        from pipelines.category_paths import show_path
        from pipelines.formats.jsonl import write_jsonl

        with self.store() as (store, _):
            story = story_of(store, opts.url)
        if opts.json:
            write_jsonl("-", [story])
            return
        show("Found" + ("" if story.depth is None else f" at depth {story.depth}") + ":")
        for step in story.found:
            show(f"  {step.via:<12} {step.url}")
        if story.focused:
            show("Chosen by a focused crawl, so it inherits no label")
        show(f"Outcome: {story.outcome}" + (f" ({story.reason})" if story.reason else ""))
        if story.held:
            show(f"Held: {story.held}; `shiwake accept {story.url}` believes it now")
        if story.leads_to:
            show(f"Leads to: {story.leads_to}")
        if story.left_out:
            show(f"Left out of the default export: {story.left_out}")
        if story.duplicate_of:
            show(f"Duplicate of: {story.duplicate_of}")
        if story.topic_changed:
            show("Topic changed: it has next to nothing in common with what it said before")
        if story.due:
            show(f"Next re-crawl: {story.due}")
        for path in story.labels:
            show(f"Label: {show_path(path)} ({story.label_source})")
        for listing in story.inherits_from:
            show(f"Inherits from: {listing.url}, filed in {show_path(listing.path)}")
        for verdict in story.predicted:
            show(f"Predicted: {verdict_line(verdict)}")
