"""Searching within a request's patience. What takes longer is finished in the background."""

from collections.abc import Iterator
from typing import NamedTuple

from crawler.web.context import store
from crawler.web.jobs import Job
from crawler.web.shared import noted, result_of, shared, store_version
from pipelines.search.finding import find_pages

_SECONDS = 0.5


class Found(NamedTuple):
    first: list[str]
    """The keys that were found at once. Both lists are best first."""
    every: list[str]


def best_hits(words: str) -> list[str]:
    """For a screen, which refreshes when more are found."""
    first, job = _search(words)
    return first if job is None else (noted(job).result or Found(first, first)).every


def all_hits(words: str) -> Iterator[str]:
    """For paging: the hits that came at once keep their places, and only a reader who gets past them waits."""
    first, job = _search(words)
    yield from first
    if job:
        job.done.wait()
        given = set(first)
        yield from (key for key in result_of(job).every if key not in given)


def _search(words: str) -> tuple[list[str], Job[Found] | None]:
    """There is no job if the first hits are all."""
    runner, version = shared().searches, store_version()
    if (job := runner.get(words)) and job.result and not (job.done.is_set() and job.is_stale(version)):
        return job.result.first, job
    first, is_complete = find_pages(store(), words, _SECONDS)
    if is_complete:
        return first, None
    meanwhile = Found(first, job.result.every if job and job.result else first)
    return first, runner.offered(words, version, meanwhile, lambda own, _: Found(first, find_pages(own, words).keys))
