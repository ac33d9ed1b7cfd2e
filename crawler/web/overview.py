"""The state of the crawl, and what each run changed."""

from collections.abc import Sequence
from typing import get_args

from flask import Blueprint, abort, current_app, render_template, request

from crawler.freshness.history import last_run
from crawler.freshness.progress import progress_of
from crawler.reports.accounting import status_of
from crawler.state.runs import RunReport, run_reports
from crawler.web.context import store
from crawler.web.paging import Paging
from crawler.web.shared import shared
from crawler.web.treemap import pages_at, tiles_of
from pipelines.db.contract import Above
from pipelines.db.tables import Event, EventKind, Outage
from pipelines.differences import pieces_of

blueprint = Blueprint("overview", __name__)
RUNS_A_PAGE, CHANGES_A_PAGE = 10, 100
_HOSTS, _MOST_HOSTS = 20, 2000
Counts = dict[int, dict[str, int]]
"""How many changes of each kind each run made."""


@blueprint.get("/")
def overview() -> str:
    status, job = status_of(store()), shared().catalogue()
    catalogue, most = job.result, _MOST_HOSTS if request.args.get("all") else _HOSTS
    failing = {row.key: f"failing: {row.reason}" for row in store().find(Outage, {}, ("key",), most + 1)}
    runs = run_reports(store(), last_run(store()) - RUNS_A_PAGE)[::-1]
    return render_template(
        "overview.html",
        status=status,
        progress=progress_of(store(), runs[0].run) if runs and runs[0].result == "running" else None,
        hosts=list((failing | status.deferred).items()),
        held=list(status.held.items()),
        most=most,
        runs=runs,
        counts=_counts_of(runs),
        catalogue=catalogue,
        error=job.error,
        uncategorised=pages_at(catalogue, ()) if catalogue else 0,
        tiles=tiles_of(catalogue) if catalogue else [],
    )


@blueprint.get("/runs")
def all_runs() -> str:
    last = last_run(store())
    paging = Paging.of(last, RUNS_A_PAGE)
    runs = run_reports(store(), last - paging.rows.stop)[::-1][paging.rows]
    return render_template("runs.html", runs=runs, counts=_counts_of(runs), paging=paging)


@blueprint.get("/runs/<int:number>")
def changes(number: int) -> str:
    runs, kind = run_reports(store(), number - 1), request.args.get("kind", "")
    if not runs or runs[0].run != number:
        abort(404, "There is no such run.")
    if kind not in ("", *get_args(EventKind)):
        abort(400, "There is no such kind of change.")
    prefix = f"{number:08} {kind}"
    rows = store().after(Event, max(prefix, request.args.get("after", "")), CHANGES_A_PAGE + 1)
    rows = [row for row in rows if row.key.startswith(prefix)]
    return render_template(
        "changes.html",
        run=runs[0],
        is_last=len(runs) == 1,
        counts=_counts_of(runs[:1]),
        events=rows[:CHANGES_A_PAGE],
        more=len(rows) > CHANGES_A_PAGE,
        pieces_of=pieces_of,
    )


def _counts_of(runs: Sequence[RunReport]) -> Counts:
    """Only the last run can gain changes, so the others are counted once."""
    settled: Counts = current_app.extensions.setdefault("change_counts", {})
    last = last_run(store())
    counts: Counts = {run.run: {} for run in runs if run.run not in settled}
    if counts:
        found = store().tally(Event, {"key": Above(f"{min(counts):08}"), "run": list(counts)}, ("run", "kind"))
        for (number, kind), count in sorted(found.items()):
            counts[number][kind] = count
        settled.update({number: kinds for number, kinds in counts.items() if number < last})
    return settled | counts
