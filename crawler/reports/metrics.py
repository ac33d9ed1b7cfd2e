"""The last run and the store's size in Prometheus's text format, for node_exporter's textfile collector."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import get_args

from crawler.reports.accounting import status_of
from crawler.state.runs import COUNTS, run_reports
from pipelines.db.contract import StoreError
from pipelines.db.tables import Outcome, RunResult
from pipelines.formats.output import open_output
from pipelines.stores.opening import open_store


def write_metrics(name: str, location: str | None, exit_code: int | None = None) -> None:
    """A store that cannot be read is itself worth a file."""
    try:
        lines = list(_store_gauges(location)) if location else []
    except StoreError:
        lines = []
    lines += _gauge("store_up", "Whether the store could be read.", int(bool(lines)))
    if exit_code is not None:
        lines += _gauge("exit_code", "The exit code of the command that wrote this file.", exit_code)
    with open_output(name) as file:
        file.write("".join(f"{line}\n" for line in lines).encode())


def _store_gauges(location: str) -> Iterator[str]:
    with open_store(location) as store:
        # A `block` or an `import` that went well must not hide a re-crawl that did not.
        status, runs = status_of(store), [run for run in run_reports(store) if run.command in ("crawl", "recrawl")]
    yield from _gauge("pages", "Pages in the store.", status.outcomes.get(Outcome.STORED, 0))
    yield from _gauge("listings", "Listings in the store.", status.listings)
    yield from _gauge("queued", "URLs that wait for a first or a further visit.", status.queued)
    yield from _gauge("held", "Readings that wait for a later one to agree.", len(status.held))
    if good := [run for run in runs if run.result == "ok"]:
        yield from _gauge("last_success_timestamp_seconds", "When the last good run began.", _seconds(good[-1].at))
    if not runs:
        return
    last = runs[-1]
    results = {f'{{result="{each}"}}': int(each == last.result) for each in get_args(RunResult)}
    yield from _gauge("last_run_number", "The number of the last run.", last.run)
    yield from _gauge("last_run_timestamp_seconds", "When the last run began.", _seconds(last.at))
    yield from _gauge("last_run_result", "1 for the result of the last run.", results)
    if last.duration is not None:
        yield from _gauge("last_run_duration_seconds", "How long the last run took.", last.duration)
        for count in COUNTS:
            yield from _gauge(f"last_run_{count}", f"URLs that the last run counts as {count}.", getattr(last, count))


def _gauge(name: str, meaning: str, values: float | Mapping[str, int]) -> Iterator[str]:
    yield f"# HELP shiwake_{name} {meaning}"
    yield f"# TYPE shiwake_{name} gauge"
    for labels, value in values.items() if isinstance(values, Mapping) else [("", values)]:
        yield f"shiwake_{name}{labels} {value}"


def _seconds(timestamp: str) -> int:
    return int(datetime.fromisoformat(timestamp).timestamp())
