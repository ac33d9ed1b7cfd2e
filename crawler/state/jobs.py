"""A job is one spider with one set of arguments. It lasts, over any number of runs, until the spider finishes."""

import hashlib
import logging
from collections.abc import Mapping

from pipelines.db.contract import Delete, Store
from pipelines.db.tables import StoredRequest

logger = logging.getLogger(__name__)


def job_name(spider: str, arguments: Mapping[str, object]) -> str:
    """The arguments are hashed, since they may be secrets. Scrapyd's `_job` differs on every run."""
    given = sorted((name, str(value)) for name, value in arguments.items() if name != "_job")
    return f"{spider}:{hashlib.blake2b(repr(given).encode(), digest_size=6).hexdigest()}" if given else spider


def open_job(store: Store, job: str, *, resume: bool) -> None:
    """Go on where the job's last run ended, unless that would miss requests which only lived in its memory."""
    lost = store.count(StoredRequest, {"job": job, "is_pending": True, "is_durable": False})
    if lost and resume:
        logger.warning("Starting %s from the beginning: %d of its requests could not be stored.", job, lost)
    if lost or not resume:
        store.write([Delete(StoredRequest, {"job": job})])


def finish_job(store: Store, job: str) -> None:
    """Forget what was fetched, so that the next run crawls anew. Requests for hosts that were resting stay."""
    store.write([Delete(StoredRequest, {"job": job, "is_pending": False})])
