"""What the screens share between requests."""

import threading
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar, cast

from flask import current_app, g
from msgspec.structs import asdict, replace

from classifiers.errors import ShiwakeError
from crawler.api import Corpus
from crawler.web.catalogue import Catalogue, build_catalogue
from crawler.web.context import store
from crawler.web.jobs import Job, JobRunner
from pipelines.analysis import Analyser
from pipelines.corpus.standings import version_of
from pipelines.db.contract import Store, StoreError
from pipelines.db.models import CURRENT_MODEL
from pipelines.duplicates import Originals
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
        raise (StoreError if job.is_outage else ShiwakeError)(job.error)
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
        self.searches, self._duplicates = JobRunner(location), JobRunner(location)
        self.analysing = threading.Lock()
        """Hold it to use `tokenizer` or the labeller: MeCab serves one thread at a time."""

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Analyser(self._options).tokenizer

    def catalogue(self) -> Job[Catalogue]:
        return noted(self._catalogues.cached("", store_version(), build_catalogue))

    def refresh_duplicates(self) -> None:
        self._duplicates.cached("", store_version(), lambda own, _: bool(Originals(own)))

    def labeller(self) -> Job[Labeller]:
        return self._models.cached("", CURRENT_MODEL.read(store()), lambda *_: self.corpus.labeller())

    def query(self, key: Hashable, answer: Callable[[SearchIndex], T]) -> Job[T]:
        def work(own: Store, job: Job[T]) -> T:
            def progress(done: int, total: int) -> None:
                job.step = f"Indexed {done:,} of {total:,} pages."

            return answer(SearchIndex(own, self._options, progress))

        return noted(self._queries.cached(key, store_version(), work))


def noted(job: Job[T]) -> Job[T]:
    """So that a screen which shows its answer says if that is out of date, and asks again."""
    if job.version != store_version() if job.done.is_set() else job.result is not None:
        g.outdated = job
    return job


def store_version() -> str:
    """As it was when this request first asked."""
    if "version" not in g:
        g.version = version_of(store())
    return cast(str, g.version)


def shared() -> AppState:
    return cast(AppState, current_app.extensions["shared"])
