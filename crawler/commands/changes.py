import argparse

from crawler.command import ShiwakeCommand
from crawler.terminal import counted, say, show

_FIELDS = ("run", "at", "kind", "subject", "url", "detail")


class Command(ShiwakeCommand):
    summary = "List what was added, edited, moved and removed by the last run, or since a run or a date"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--since", metavar="RUN_OR_DATE", help="after that run, or from that date (UTC) on")
        parser.add_argument("--runs", action="store_true", help="list the runs instead")
        parser.add_argument("--json", action="store_true", help="print a line of JSON for each")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.freshness.history import events_since
        from pipelines.formats.jsonl import write_jsonl
        from pipelines.stores.tables import Run

        with self.store() as (store, _):
            if opts.runs:
                runs = store.find(Run, {}, ("key",))
                rows = iter([{"run": run.number, "at": run.started, "command": run.command} for run in runs])
            else:
                rows = ({name: getattr(each, name) for name in _FIELDS} for each in events_since(store, opts.since))
            count = write_jsonl("-", rows) if opts.json else 0
            for row in rows:
                show(
                    "  ".join(
                        f"{value:<7}" if name in ("kind", "subject") else str(value) for name, value in row.items()
                    ).rstrip()
                )
                count += 1
        say(counted(count, "run" if opts.runs else "change") + ".")
