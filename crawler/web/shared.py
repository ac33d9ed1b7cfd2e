"""What the screens share between requests."""

import threading
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

from flask import current_app
from msgspec.structs import asdict, replace

from classifiers.errors import ShiwakeError
from crawler.api import Corpus
from crawler.web.catalogue import Catalogue, build_catalogue
from crawler.web.context import store
from crawler.web.jobs import Job, JobRunner
from pipelines.analysis import Analyser
from pipelines.db.contract import Store
from pipelines.db.models import CURRENT_MODEL
from pipelines.db.notes import LABELS_STALE, REVISION
from pipelines.db.tables import Review
from pipelines.labeller import Labeller
from pipelines.options import Options, setting_name
from pipelines.search.index import SearchIndex
from pipelines.text.tokenizer import Tokenizer

T = TypeVar("T")


class NotReady(Exception):
    """The answer needs work that has not finished."""

    def __init__(self, job: Job[Any]) -> None:
        self.job = job


def result_of(job: Job[T]) -> T:
    if job.error:
        raise ShiwakeError(job.error)
    if job.result is None:
        raise NotReady(job)
    return job.result


class AppState:
    """The corpus, the tokenizer and the background jobs of one app."""

    def __init__(self, location: str, options: Options) -> None:
        self._options = options
        # A button in a browser does not start a cluster.
        local = asdict(replace(options, ray_address="", shards=0, shard=None))
        self.corpus = Corpus(location, {setting_name(name): value for name, value in local.items()})
        self._catalogues, self._models, self._queries = (JobRunner(location) for _ in range(3))
        self.evaluations, self.training = JobRunner(location), JobRunner(location)
        self.analysing = threading.Lock()
        """Hold it to use `tokenizer` or the labeller: MeCab serves one thread at a time."""

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Analyser(self._options).tokenizer

    def catalogue(self) -> Job[Catalogue]:
        return self._catalogues.cached("", store_version(), lambda own, _: build_catalogue(own))

    def labeller(self) -> Job[Labeller]:
        return self._models.cached("", CURRENT_MODEL.read(store()), lambda *_: self.corpus.labeller())

    def query(self, key: Hashable, answer: Callable[[SearchIndex], T]) -> Job[T]:
        def work(own: Store, job: Job[T]) -> T:
            def progress(done: int, total: int) -> None:
                job.step = f"Indexed {done:,} of {total:,} pages."

            return answer(SearchIndex(own, self._options, progress))

        return self._queries.cached(key, store_version(), work)


def store_version() -> Hashable:
    """Changes with pages, labels and the model, and again when relabelling ends."""
    now = store()
    return REVISION.read(now), CURRENT_MODEL.read(now), LABELS_STALE.read(now), now.count(Review, {})


def shared() -> AppState:
    return cast(AppState, current_app.extensions["shared"])
