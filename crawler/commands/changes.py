import argparse
from collections.abc import Iterable
from typing import TYPE_CHECKING

from classifiers.errors import ShiwakeError
from crawler.cli.command import ShiwakeCommand
from crawler.cli.terminal import show
from crawler.reporting import counted, duration, say

if TYPE_CHECKING:
    from crawler.state.runs import RunReport

_FIELDS = ("run", "at", "kind", "subject", "url", "detail")


class Command(ShiwakeCommand):
    summary = "List what was added, edited, moved and removed by the last run, or since a run or a date"

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--since", metavar="RUN_OR_DATE", help="after that run, or from that date (UTC) on")
        parser.add_argument("--runs", action="store_true", help="list the runs instead, and how each went")
        parser.add_argument("--prometheus", metavar="FILE", help="write the last run as metrics instead; - to print")
        parser.add_argument("--json", action="store_true", help="print a line of JSON for each")

    def execute(self, opts: argparse.Namespace) -> None:
        from crawler.freshness.history import events_since, runs_since
        from crawler.state.runs import run_reports
        from pipelines.formats.jsonl import write_jsonl

        if opts.prometheus:
            from crawler.reports.metrics import write_metrics

            if opts.json or opts.since:
                raise ShiwakeError("--prometheus tells of the last run, and takes neither --json nor --since")
            with self.store() as (store, _):
                write_metrics(opts.prometheus, store.location)
            return
        with self.store() as (store, _):
            if opts.runs:
                runs = run_reports(store, runs_since(store, opts.since))
                rows: Iterable[object] = runs
                lines: Iterable[str] = map(_run_line, runs)
            else:
                events = events_since(store, opts.since)
                rows = ({name: getattr(each, name) for name in _FIELDS} for each in events)
                lines = (f"{e.run}  {e.at}  {e.kind:<7}  {e.subject:<7}  {e.url}  {e.detail}" for e in events)
            count = write_jsonl("-", rows) if opts.json else _show_all(lines)
        say(counted(count, "run" if opts.runs else "change") + ".")


def _run_line(run: "RunReport") -> str:
    took = "" if run.duration is None else duration(run.duration)
    return f"{run.run}  {run.at}  {run.command:<7}  {run.result:<11}  {took:>6}  {run.counts}  {run.reason}"


def _show_all(lines: Iterable[str]) -> int:
    count = 0
    for line in lines:
        show(line.rstrip())
        count += 1
    return count
