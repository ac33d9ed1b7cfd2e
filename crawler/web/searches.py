"""Searching within a request's patience. What takes longer is finished in the background."""

from collections.abc import Iterator
from typing import NamedTuple

from flask import abort

from crawler.web.context import store
from crawler.web.jobs import Job
from crawler.web.shared import noted, result_of, shared, store_version
from pipelines.db.contract import Store
from pipelines.search.finding import find_pages

_SECONDS = 0.4


class Found(NamedTuple):
    first: list[str]
    """The keys that were found at once. Both lists are best first."""
    every: list[str]


def best_hits(words: str) -> list[str]:
    """For a screen, which refreshes when more are found."""
    job = shared().searches.get(words)
    if not (job and job.result) or (job.done.is_set() and job.is_stale(store_version())):
        first, job = _search(words)
        if not job:
            return first
    return result_of(noted(job)).every


def hits_after(words: str, key: str) -> Iterator[str]:
    """For paging. The hits that came at once keep their places, and only a reader who gets past them waits."""
    job = shared().searches.get(words)
    if job and job.result and (key or job.version == store_version()):
        hits = _in_paging_order(job.result.first, job)
    else:
        hits = iter(find_pages(store(), words).keys) if key else _in_paging_order(*_search(words))
    # Looking for the key uses up the hits as far as it.
    if key and key not in hits:
        abort(409, "the page that this list goes on from no longer matches; search again")
    return hits


def _in_paging_order(first: list[str], job: Job[Found] | None) -> Iterator[str]:
    yield from first
    if job:
        job.done.wait()
        given = set(first)
        yield from (key for key in result_of(job).every if key not in given)


def _search(words: str) -> tuple[list[str], Job[Found] | None]:
    """There is no job if the first hits are all."""
    runner, (first, is_complete) = shared().searches, find_pages(store(), words, _SECONDS)
    if is_complete:
        runner.forget(words)
        return first, None

    def work(own: Store, _: Job[Found]) -> Found:
        return Found(first, find_pages(own, words).keys)

    earlier = job.result if (job := runner.get(words)) else None
    return first, runner.offered(words, store_version(), Found(first, earlier.every if earlier else first), work)
