"""Whether a run went badly as a whole. Some dead sites are part of any directory, and are no reason for alarm."""

from collections import Counter
from dataclasses import dataclass

from crawler.freshness.revisit_policy import KEPT
from crawler.frontier.pending import hindrances
from crawler.reporting import counted
from crawler.state.tally import Tally
from crawler.taxonomy import directories
from pipelines.db.contract import Store, Where
from pipelines.db.tables import MISSING, Code, Directory, Held, Listing, Outage, Outcome, UrlRecord

_ENOUGH, _NEARLY_ALL = 5, 0.9


@dataclass(frozen=True)
class Health:
    """Of the crawled pages in a store."""

    working: int
    failing: Counter[str]
    """By origin, the stored pages whose last visit failed or is held, or that wait for a host that is failing."""
    reasons: Counter[str]


def health_of(store: Store) -> Health:
    stored = store.tally(UrlRecord, {"outcome": Outcome.STORED}, ("origin", "code", "reason", "revisit"))
    troubles = _troubles(store, {origin for origin, _, _, revisit in stored if revisit})
    working, failing, reasons = 0, Counter[str](), Counter[str]()
    for (origin, code, reason, revisit), pages in stored.items():
        kept = reason.removeprefix(KEPT) if code in (Code.KEPT, Code.HELD) else ""
        if trouble := (revisit and troubles.get(origin)) or kept:
            failing[origin] += pages
            reasons[trouble] += pages
        elif code != Code.IMPORTED:
            working += pages
    return Health(working, failing, reasons)


def pages_failure(store: Store, before: Health, tally: Tally) -> str:
    """Why nearly all pages count as failed, if they do."""
    if not (tally.failed or tally.queued or tally.held):
        return ""
    after = health_of(store)
    # One site that dies may be all that was due, and those that died earlier fall due together.
    lost = after.failing - before.failing
    if len(lost) >= _ENOUGH and _nearly_all(lost.total(), tally.pages):
        return _in_words(lost.total(), (after.reasons - before.reasons) or after.reasons)
    reasons = after.reasons + _never_fetched(store, dead_too=not after.working)
    return _in_words(reasons.total(), reasons) if _nearly_all(reasons.total(), after.working) else ""


def directory_failure(store: Store, directory: Directory) -> str:
    """Why a directory counts as unreadable, if it does, after a run that tried it and was not cut short."""
    waiting = store.find(UrlRecord, {"listing": directory.key, "outcome": (Outcome.QUEUED, Outcome.ERROR)}, ("key",))
    troubles = _troubles(store, {record.origin for record in waiting})
    faults = [(row.url, row.reason) for row in store.find(Held, {"key": directory.key})]
    is_lost = bool(faults) or not directories.has_begun(store, directory)
    faults += [(record.url, record.reason) for record in directories.unreadable(store, directory)]
    faults += [(record.url, troubles[record.origin]) for record in waiting if record.origin in troubles]
    if waiting and not faults:
        return ""
    read = store.count(UrlRecord, {"listing": directory.key, "outcome": Outcome.READ})
    has_listings = store.has(Listing, {"directory": directory.key, "generation": directory.generation})
    if has_listings and not is_lost and not _nearly_all(len(faults), read):
        return ""
    url, reason = faults[0] if faults else (directory.url, "it gave no listings")
    return f"could not read the directory {directory.url}: " + (reason if url == directory.url else f"{url}: {reason}")


def _never_fetched(store: Store, *, dead_too: bool) -> Counter[str]:
    """Listed pages that gave nothing, by reason. A dead site does not answer, or says that the page is missing."""
    listed: Where = {"outcome": Outcome.FAILED, "depth": 0, "category_position": ""}
    reasons = Counter[str]()
    for (status, code, reason), pages in store.tally(UrlRecord, listed, ("status", "code", "reason")).items():
        if dead_too or (status not in (0, 200, *MISSING) and not code):
            reasons[reason] += pages
    if dead_too:
        for outages in store.batches(Outage, 2000):
            queued: Where = {"outcome": Outcome.QUEUED, "origin": [outage.key for outage in outages]}
            waiting = store.tally(UrlRecord, queued, ("origin",))
            reasons.update(outage.reason for outage in outages if (outage.key,) in waiting)
    return reasons


def _troubles(store: Store, origins: set[str]) -> dict[str, str]:
    """The origins that failed or asked for a pause when last asked. An ordinary rest is no trouble."""
    return {
        origin: trouble.reason
        for origin, outage, rest in hindrances(store, origins)
        if (trouble := outage or (rest if rest and rest.backoffs else None))
    }


def _nearly_all(bad: int, good: int) -> bool:
    return bad >= max(_ENOUGH, _NEARLY_ALL * (bad + good))


def _in_words(pages: int, reasons: Counter[str]) -> str:
    ((reason, _),) = reasons.most_common(1)
    return f"nearly all pages failed: {counted(pages, 'page')} (most often: {reason})"
