"""What a store says about its crawl: the counts, and the story of one URL."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from classifiers.documents import CategoryPath, Guess
from classifiers.errors import ShiwakeError
from crawler.freshness.history import last_run
from crawler.frontier.pending import ALL_REQUESTS, URL_RECORDS, hindrances, pending_origins
from crawler.politeness.robots import deciding_line
from crawler.state.kept_settings import kept_settings
from crawler.state.lease_owners import current_owner
from crawler.state.runs import RunReport, run_reports
from pipelines.clock import now, timestamp
from pipelines.db.contract import Store
from pipelines.db.models import CURRENT_MODEL, ModelCard
from pipelines.db.tables import (
    UNKNOWN_DEPTH,
    Directory,
    Held,
    Listing,
    Outcome,
    Page,
    Prediction,
    RulesFile,
    SiteList,
    StoredRequest,
    UrlRecord,
)
from pipelines.duplicates import Originals
from pipelines.labels.page_labels import inherited_from
from pipelines.labels.verdict import Verdict
from pipelines.net.rules_paths import ROBOTS
from pipelines.net.urls import resolve, url_key

_MOST_STEPS, _MOST_LISTINGS = 60, 10
Explain = Callable[[Store, Page, Sequence[Guess]], Sequence[Verdict]]


@dataclass(frozen=True)
class Status:
    store: str
    crawling: str | None
    directories: list[str]
    listings: int
    urls: int
    outcomes: dict[str, int]
    queued: int
    """URLs whose outcome is `queued`, those that keep another while they wait for a re-crawl, and spiders' requests."""
    requests: int
    """How many of those are spiders' own requests."""
    deferred: dict[str, str]
    """The origins that have URLs in the queue and cannot be asked now, and why."""
    held: dict[str, str]
    """The URLs whose latest reading is not yet believed, and why."""
    model: ModelCard | None
    last_run: RunReport | None
    settings: dict[str, Any]
    """Those of Scrapy's that the store has kept."""


@dataclass(frozen=True)
class Step:
    url: str
    via: str


@dataclass(frozen=True)
class ListedAs:
    """A directory's entry for a page."""

    url: str
    path: CategoryPath
    title: str
    description: str


@dataclass(frozen=True)
class Story:
    url: str
    found: list[Step]
    """From the start page to this URL."""
    depth: int | None
    outcome: str
    reason: str
    leads_to: str | None
    left_out: str | None = None
    labels: tuple[CategoryPath, ...] = ()
    label_source: str | None = None
    predicted: Sequence[Verdict] = ()
    duplicate_of: str | None = None
    topic_changed: bool = False
    due: str | None = None
    """When it is to be crawled again."""
    held: str | None = None
    """Why its latest reading is not yet believed."""
    focused: bool = False
    """Only a focused crawl has led to it."""
    listings: Sequence[ListedAs] = ()
    inherits_from: Sequence[ListedAs] = ()


def status_of(store: Store) -> Status:
    counts = store.tally(UrlRecord, {}, ("outcome",))
    pending = pending_origins(store, [*URL_RECORDS, ALL_REQUESTS])
    owner = current_owner(store)
    return Status(
        store=store.name,
        crawling=str(owner) if owner else None,
        directories=[directory.url for directory in store.find(Directory, {}, ("key",))],
        listings=listing_count(store),
        urls=sum(counts.values()),
        outcomes={outcome.value: counts[outcome,] for outcome in Outcome if (outcome,) in counts},
        queued=pending.total(),
        requests=store.count(*ALL_REQUESTS),
        deferred=_why_deferred(store, list({origin for origin, _ in pending})),
        held={row.url: row.reason for row in store.find(Held, {}, ("key",))},
        model=CURRENT_MODEL.read(store),
        last_run=next(reversed(run_reports(store, last_run(store) - 1)), None),
        settings=kept_settings(store),
    )


def listing_count(store: Store) -> int:
    """A directory that is being read again has most listings twice, and counts as it was until that is done."""
    counts = store.tally(Listing, {}, ("directory", "generation"))
    for directory in store.find(Directory, {}):
        generations = [generation for key, generation in counts if key == directory.key]
        standing = [generation for generation in generations if generation <= directory.concluded] or sorted(
            generations
        )[-1:]
        for generation in set(generations) - set(standing):
            del counts[directory.key, generation]
    # A list's entries count with or without a category.
    return sum((counts | {(each.key, 0): each.addresses for each in store.find(SiteList, {})}).values())


def story_of(store: Store, typed: str, *, explain: Explain | None = None, refresh: bool = True) -> Story:
    """`explain` spares loading the model. Without `refresh`, duplicates are as last found, and no table is scanned."""
    record = find_record(store, typed)
    depth = None if record.category_position or record.depth == UNKNOWN_DEPTH else record.depth
    told = Story(
        record.url, way_to(store, record), depth, record.outcome, reason_for(store, record), record.target or None
    )
    told = replace(told, topic_changed=record.topic_changed, due=timestamp(record.due) if record.due else None)
    told = replace(told, focused=record.is_focused)
    if held := store.one(Held, record.key):
        told = replace(told, held=f"{held.reason} (since {held.since})")
    page = store.one(Page, record.key)
    if page is None:
        return told
    originals = Originals(store, refresh=refresh)
    by_key, left_out = originals.standing_of([page])
    original = store.one(Page, originals.original_keys([page.key]).get(page.key, ""))
    labels = by_key[page.key]
    prediction = store.one(Prediction, page.key)
    inherited = inherited_from(store, page.key, page.site) if labels.source == "inherited" else []
    return replace(
        told,
        listings=_listed_as(store.find(Listing, {"page": page.key})),
        inherits_from=_listed_as(inherited),
        left_out=left_out.get(page.key),
        duplicate_of=original.url if original else None,
        labels=labels.paths,
        label_source=labels.source,
        predicted=(explain or _explained)(store, page, prediction.predicted if prediction else ()),
    )


def _listed_as(listings: Sequence[Listing]) -> list[ListedAs]:
    """Each once, though a directory that is being read again has it twice."""
    entries = {(each.path, each.url): ListedAs(each.url, each.path, each.title, each.description) for each in listings}
    return [entries[key] for key in sorted(entries)[:_MOST_LISTINGS]]


def find_record(store: Store, typed: str) -> UrlRecord:
    """The scheme may be left out."""
    typed = typed.strip()
    urls = [resolve(each) for each in ([typed] if "://" in typed else [f"https://{typed}", f"http://{typed}"])]
    for url in filter(None, urls):
        if record := store.one(UrlRecord, url_key(url)):
            return record
    for url in filter(None, urls):
        if waiting := store.find(StoredRequest, {"url": url, "is_pending": True}, limit=1):
            (request,) = waiting
            return UrlRecord(url_key(url), url, request.origin, "request", "", request.found_on, depth=request.depth)
    if not urls[0]:
        raise ShiwakeError("that is not a web address")
    raise ShiwakeError(f"{urls[0]} has not been seen: no page within the crawl's depth links to it")


def _explained(store: Store, page: Page, guesses: Sequence[Guess]) -> list[Verdict]:
    if not guesses:
        return []
    # The counts need not wait for SciPy and the parser.
    from pipelines.corpus.documents import documents_of
    from pipelines.labeller import Labeller

    try:
        return Labeller(store).explain(documents_of(store, [page])[0], guesses)
    except ShiwakeError:  # The model that predicted is gone or out of date.
        return unexplained(guesses)


def unexplained(guesses: Sequence[Guess]) -> list[Verdict]:
    return [Verdict(guess.path, round(guess.score, 4), ()) for guess in guesses]


def way_to(store: Store, record: UrlRecord) -> list[Step]:
    way = {record.key: record}
    while len(way) < _MOST_STEPS and (before := store.one(UrlRecord, record.found_on)) and before.key not in way:
        way[before.key] = record = before
    return [Step(each.url, each.via) for each in reversed(way.values())]


def reason_for(store: Store, record: UrlRecord) -> str:
    if record.outcome == Outcome.WAITING:
        if record.own:
            return "it waits for its listing's shard to count it against the budget"
        return "a link to another site, which waits until its listing's own site is done"
    if record.is_pending:
        return _why_deferred(store, [record.origin]).get(record.origin, record.reason)
    if record.outcome == Outcome.DISALLOWED and (robots := store.one(RulesFile, record.origin + ROBOTS)):
        return f"{record.reason}: {line}" if (line := deciding_line(robots.text, record.url)) else record.reason
    return record.reason


def _why_deferred(store: Store, origins: list[str]) -> dict[str, str]:
    found = {}
    for origin, outage, rest in hindrances(store, sorted(origins)):
        if rest and rest.until > now():
            found[origin] = f"resting until {timestamp(rest.until)}: {rest.reason}"
        elif outage:
            found[origin] = f"failing since {timestamp(outage.since)}: {outage.reason}"
    return found
