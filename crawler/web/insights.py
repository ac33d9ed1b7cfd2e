"""Evaluation, unusual pages and images: the commands' operations, run in the background."""

from flask import Blueprint, g, redirect, render_template, request
from werkzeug.wrappers import Response

from crawler.web.context import options
from crawler.web.guard import is_cross_site
from crawler.web.jobs import Job
from crawler.web.shared import result_of, shared
from pipelines.db.contract import Store
from pipelines.evaluating import evaluate_store
from pipelines.formats.report import tables
from pipelines.images.ranking import rank_images
from pipelines.unusual.query import Query
from pipelines.unusual.ranking import find_unusual

blueprint = Blueprint("insights", __name__)
Sections = dict[str, tables.Table]


@blueprint.get("/evaluation")
def evaluation() -> str:
    return render_template("evaluation.html", job=shared().evaluations.last_started)


@blueprint.post("/evaluation")
def evaluate() -> Response:
    settings, quick = options(), "quick" in request.form

    def work(store: Store, job: Job[Sections]) -> Sections:
        results = evaluate_store(store, settings, quick=quick, progress=lambda step: setattr(job, "step", step))
        first = results[0]
        return {
            f"{first.overall.pages:,} pages of {first.sites:,} sites, in {first.folds} folds": tables.overall(results),
            "Precision / recall / F1 at each depth": tables.depths(results),
            "Languages": tables.languages(results, 5),
            "Commonest confusions": tables.confusions(first, 15),
            "Categories, to depth 2": tables.categories(first, 2),
        }

    shared().evaluations.start(work)
    return redirect("/evaluation", 303)


@blueprint.get("/unusual")
def unusual() -> str:
    words, category = request.args.get("q", "").strip(), request.args.get("category", "").strip()
    if not (words or category):
        return render_template("unusual.html")
    query = Query(words, "" if words else category)
    job = shared().query(query, lambda index: find_unusual(index, query))
    return render_template("unusual.html", error=job.error, ranking=None if job.error else result_of(job))


@blueprint.get("/images")
def images() -> str:
    if not (words := request.args.get("q", "").strip()):
        return render_template("images.html")
    job = shared().query(("images", words), lambda index: rank_images(index, words))
    # A link from another site is not the person asking.
    g.remote_images = request.args.get("load") == "1" and not is_cross_site()
    return render_template("images.html", error=job.error, ranking=None if job.error else result_of(job))
