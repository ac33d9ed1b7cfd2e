"""A job is one spider with one set of arguments. It lasts, over any number of runs, until the spider finishes."""

import hashlib
import logging
from collections.abc import Mapping

from crawler.state.tally import FAILED, FINISHED, INTERRUPTED
from pipelines.db.contract import Delete, Store
from pipelines.db.tables import SavedCookies, StoredRequest

logger = logging.getLogger(__name__)
_LIMITS = ("SHIWAKE_MAX_", "closespider_", "memusage_")


def job_name(spider: str, arguments: Mapping[str, object]) -> str:
    """The arguments are hashed, since they may be secrets. Scrapyd's `_job` differs on every run."""
    given = sorted((name, str(value)) for name, value in arguments.items() if name != "_job")
    return f"{spider}:{hashlib.blake2b(repr(given).encode(), digest_size=6).hexdigest()}" if given else spider


def open_job(store: Store, job: str, obstacle: str) -> bool:
    """Says whether it goes on from an earlier run. `obstacle` is why it must not, if there is a reason."""
    counts = store.tally(StoredRequest, {"job": job}, ("is_pending", "is_durable"))
    done, lost = counts.get((False, True), 0) + counts.get((False, False), 0), counts.get((True, False), 0)
    obstacle = obstacle or (f"{lost:,} of its requests could not be stored" if lost else "")
    # Requests that a finished run deferred are fetched whatever this run's feeds are.
    if obstacle and (done or lost):
        logger.warning("Starting %s from the beginning: %s.", job, obstacle)
        _forget(store, job)
    elif done:
        logger.info("Resuming %s: %d requests are done and %d queued.", job, done, counts.get((True, True), 0))
    return bool(done and not obstacle)


def close_job(store: Store, job: str, ending: str, *, has_started_all: bool) -> None:
    """Forget a job that is over, so that the next run crawls anew. A spider that closes itself has ended its job."""
    is_cut_short = ending in (INTERRUPTED, FAILED) or ending.startswith(_LIMITS)
    is_left = store.has(StoredRequest, {"job": job, "is_pending": True})
    if ending == FINISHED and is_left:
        # Requests for hosts that were resting stay. The rest must not wait for them.
        store.write([Delete(StoredRequest, {"job": job, "is_pending": False})])
    elif not is_cut_short or (has_started_all and not is_left):
        _forget(store, job)


def _forget(store: Store, job: str) -> None:
    store.write([Delete(StoredRequest, {"job": job}), Delete(SavedCookies, {"job": job})])
