"""Evaluation, unusual pages and images: the commands' operations, run in the background."""

from collections.abc import Iterable

from flask import Blueprint, abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from classifiers.evaluation.metrics import Answer
from crawler.web.context import options, store
from crawler.web.evaluated import Evaluated, evaluate_with_pages
from crawler.web.guard import is_cross_site
from crawler.web.jobs import Job
from crawler.web.messages import message
from crawler.web.paging import Paging
from crawler.web.shared import result_of, shared, store_version
from pipelines.category_paths import parse_path
from pipelines.db.contract import Store
from pipelines.db.tables import Digest, Page
from pipelines.duplicates import Originals, unusable
from pipelines.images.ranking import rank_images
from pipelines.net.urls import url_key
from pipelines.unusual.query import Query
from pipelines.unusual.ranking import find_unusual

blueprint = Blueprint("insights", __name__)
blueprint.add_app_template_filter(message)
ANSWERS_A_PAGE, UNUSUAL_A_PAGE, IMAGES_A_PAGE = 25, 20, 60


@blueprint.get("/evaluation")
def evaluation() -> str:
    job = shared().evaluations.last_started
    return render_template("evaluation.html", job=job, evaluated=job and job.result, version=store_version())


@blueprint.post("/evaluation")
def evaluate() -> ResponseReturnValue:
    settings, quick = options(), "quick" in request.form

    def work(own: Store, job: Job[Evaluated]) -> Evaluated:
        return evaluate_with_pages(own, settings, quick, lambda step: setattr(job, "step", step))

    shared().evaluations.start(work)
    return redirect("/evaluation", 303)


@blueprint.get("/evaluation/pages")
def evaluated_pages() -> ResponseReturnValue:
    """Those of a confusion, given both `labelled` and `predicted`, or those of a category, given one."""
    job = shared().evaluations.last_started
    if not job or not job.result:
        return redirect("/evaluation", 303)
    evaluated: Evaluated = job.result
    labelled, predicted = (parse_path(request.args.get(name, "")) for name in ("labelled", "predicted"))
    if not (labelled or predicted):
        abort(400, "Choose a category or a confusion on the Evaluation screen.")
    if labelled and predicted:
        wrong, right = evaluated.confused(labelled, predicted), list[Answer]()
    else:
        wrong, right = evaluated.in_category(labelled or predicted, predicted=bool(predicted))
    paging = Paging.of(len(wrong) + len(right), ANSWERS_A_PAGE)
    answers = [(answer, url_key(answer.url)) for answer in (wrong + right)[paging.rows]]
    pages = store().get(Page, (key for _, key in answers))
    labels, left_out = Originals(store(), refresh=False).standing_of(pages.values())
    return render_template(
        "evaluated_pages.html",
        evaluated=evaluated,
        version=store_version(),
        labelled=labelled,
        predicted=predicted,
        wrong=len(wrong),
        right=len(right),
        paging=paging,
        answers=answers,
        pages=pages,
        labels=labels,
        left_out=left_out,
    )


@blueprint.get("/unusual")
def unusual() -> ResponseReturnValue:
    words, category = request.args.get("q", "").strip(), request.args.get("category", "").strip()
    if not (words or category):
        return render_template("unusual.html")
    # Finding a page's telling terms takes long, so only those that are shown are judged in full.
    asked = Paging.of(Query.max_pages, UNUSUAL_A_PAGE)
    query = Query(words, "" if words else category, limit=UNUSUAL_A_PAGE, offset=asked.rows.start)
    job = shared().query(query, lambda index: find_unusual(index, query))
    if job.error and not job.is_outage:
        return render_template("unusual.html", error=job.error)
    ranking = result_of(job)
    paging, kept = Paging.of(ranking.compared, UNUSUAL_A_PAGE), _still_kept(each.url for each in ranking.pages)
    if paging.number != asked.number:
        return redirect(url_for(".unusual", q=words or None, category=category or None, page=paging.number))
    pages = [each for each in ranking.pages if each.url in kept]
    return render_template("unusual.html", ranking=ranking, pages=pages, paging=paging)


@blueprint.get("/images")
def images() -> str:
    if not (words := request.args.get("q", "").strip()):
        return render_template("images.html")
    job = shared().query(("images", words), lambda index: rank_images(index, words))
    # A link from another site is not the person asking.
    g.remote_images = request.args.get("load") == "1" and not is_cross_site()
    if job.error and not job.is_outage:
        return render_template("images.html", error=job.error)
    ranking = result_of(job)
    kept = _still_kept({each.page for each in ranking.images})
    found = [each for each in ranking.images if each.page in kept]
    paging = Paging.of(len(found), IMAGES_A_PAGE)
    return render_template("images.html", ranking=ranking, total=len(found), images=found[paging.rows], paging=paging)


def _still_kept(urls: Iterable[str]) -> set[str]:
    """An answer is shown while the next is worked out, and a page may have been removed or marked as junk since."""
    keys = {url: url_key(url) for url in urls}
    digests = store().get(Digest, keys.values())
    kept = digests.keys() - unusable(store(), digests.values()).keys()
    return {url for url, key in keys.items() if key in kept}
