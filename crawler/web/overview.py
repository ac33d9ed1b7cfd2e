"""The state of the crawl, and what each run changed."""

from flask import Blueprint, abort, render_template, request

from crawler.freshness.history import last_run
from crawler.reports.accounting import status_of
from crawler.state.runs import run_reports
from crawler.web.context import store
from crawler.web.shared import shared
from crawler.web.treemap import tiles_of
from pipelines.db.tables import Event, Outage, Run

blueprint = Blueprint("overview", __name__)
_RUNS, _HOSTS, _CHANGES = 10, 20, 100


@blueprint.get("/")
def overview() -> str:
    status, job = status_of(store()), shared().catalogue()
    failing = {row.key: f"failing: {row.reason}" for row in store().find(Outage, {}, ("key",), _HOSTS)}
    return render_template(
        "overview.html",
        status=status,
        hosts=list((failing | status.deferred).items())[:_HOSTS],
        runs=run_reports(store(), last_run(store()) - _RUNS)[::-1],
        held=list(status.held.items())[:_HOSTS],
        catalogue=job.result,
        error=job.error,
        tiles=tiles_of(job.result) if job.result else [],
    )


@blueprint.get("/runs/<int:number>")
def changes(number: int) -> str:
    run = store().one(Run, f"{number:08}") or abort(404, "There is no such run.")
    rows = store().after(Event, max(run.key, request.args.get("after", "")), _CHANGES + 1)
    rows = [row for row in rows if row.run == number]
    return render_template("changes.html", run=run, events=rows[:_CHANGES], more=len(rows) > _CHANGES)
