"""The state of the crawl, the tree, runs, changes and sites."""

from typing import Annotated, get_type_hints

from msgspec import Meta, Struct, defstruct

from classifiers.documents import CategoryPath
from crawler.freshness.history import events_since
from crawler.reports.accounting import Status, status_of
from crawler.state.runs import RunReport, run_reports
from crawler.web.api.endpoints import Paged, Question, endpoint, page_of
from crawler.web.context import store
from crawler.web.shared import result_of, shared, store_version
from pipelines.by_site.inputs import inputs_of
from pipelines.by_site.rows import SiteRow, SiteRows
from pipelines.db.tables import EventKind
from pipelines.labels.categories import stored_categories

_PATIENCE_SECONDS = 0.5


class CategoryCount(Struct):
    path: CategoryPath
    pages: Annotated[int, Meta(description="In or below it. A page with no label counts where it is predicted")]
    accuracy: Annotated[float | None, Meta(description="On its labelled pages, by a model that did not see their site")]


class Categories(Struct):
    categories: list[CategoryCount]
    outdated: Annotated[bool, Meta(description="The store has changed since these were counted; ask again")]


class Runs(Struct):
    runs: list[RunReport]
    next: str | None


class Change(Struct):
    run: int
    at: str
    kind: EventKind
    subject: str
    url: str
    detail: str


class ChangesSince(Paged):
    since: Annotated[str | None, Meta(description="After this run, or from this date on; by default the last run")] = (
        None
    )


class Changes(Struct):
    changes: list[Change]
    next: str | None


Site = defstruct("Site", [("input", str), *get_type_hints(SiteRow).items()])


class Sites(Struct):
    sites: list[Site]  # type: ignore[valid-type]
    next: str | None


@endpoint("GET", "/status")
def status(_: Question) -> Status:
    """The state of the crawl, its queue and the model."""
    return status_of(store())


@endpoint("GET", "/categories")
def categories(_: Question) -> Categories:
    """The whole tree, with each category's pages and accuracy."""
    if (job := shared().catalogue()).result is None:
        job.has_answer.wait()
    is_current = job.done.wait(_PATIENCE_SECONDS) and job.version == store_version()
    catalogue = result_of(job)
    given = {row.path[: end + 1] for row in stored_categories(store()) for end in range(len(row.path))}
    paths = sorted((given | catalogue.members.keys()) - {()})
    counts = [CategoryCount(path, len(catalogue.members.get(path, ())), catalogue.accuracy(path)) for path in paths]
    return Categories(counts, not is_current)


@endpoint("GET", "/runs")
def runs(asked: Paged) -> Runs:
    """How each run went, the latest first."""
    return Runs(*page_of(reversed(run_reports(store())), asked))


@endpoint("GET", "/changes")
def changes(asked: ChangesSince) -> Changes:
    """What runs added, edited, moved and removed."""
    events, further = page_of(events_since(store(), asked.since), asked)
    return Changes([Change(*(getattr(each, name) for name in Change.__struct_fields__)) for each in events], further)


@endpoint("GET", "/sites")
def sites(asked: Paged) -> Sites:
    """A row for each listed site, with its category and outcome."""
    inputs, further = page_of(inputs_of(store())[1], asked)
    (job := shared().labeller()).done.wait()
    with shared().analysing:
        rows = [Site(given.text, **vars(row)) for given, row in SiteRows(store(), job.result).of(inputs)]
    return Sites(rows, further)
