"""Provisional models during a crawl: the first from a few listings, then when they have doubled, after a rest."""

import asyncio
import logging
import time
from collections.abc import Callable, Mapping

from classifiers.errors import ShiwakeError
from crawler.frontier.priorities import LISTED
from pipelines.db.contract import Store
from pipelines.db.models import CURRENT_MODEL, ModelCard
from pipelines.db.tables import Note, Outcome, UrlRecord
from pipelines.options import Options
from pipelines.remembered import ANALYSIS
from pipelines.stores.opening import open_store
from pipelines.workers.pool import BELOW_THE_CRAWL, JobError, WorkerPool

logger = logging.getLogger(__name__)
_FEWEST_EXAMPLES = 10
# Times the processor time of the last training, so that a fast crawl spends little on models that are soon replaced.
_REST, _LONGEST_REST_SECONDS = 20, 30
MODEL_NOTES = (CURRENT_MODEL.key, ANALYSIS.key)


class BackgroundTrainer:
    def __init__(self, store: Store, options: Options) -> None:
        self._options, self._listed_pages = (
            options,
            store.count(UrlRecord, {"outcome": Outcome.STORED, "priority": LISTED}),
        )
        self.model = model = usable_model(store.get(Note, MODEL_NOTES))
        self._next_at = max(_FEWEST_EXAMPLES, 2 * model.examples if model else 0)
        self._pool = WorkerPool(1, niceness=BELOW_THE_CRAWL)
        self._training, self._rested_at = False, 0.0

    async def listed_pages_stored(self, count: int, on_trained: Callable[[], None] = lambda: None) -> None:
        self._listed_pages += count
        if self._training or (self.model and self.model.loaded):
            return
        self._training = True
        while self._listed_pages >= self._next_at:
            await asyncio.sleep(self._rested_at - time.monotonic())
            self._next_at = 2 * self._listed_pages
            try:
                self.model, seconds = await self._pool.run(_train, self._options)
                self._rested_at = time.monotonic() + min(_REST * seconds, _LONGEST_REST_SECONDS)
                on_trained()
            except (JobError, ShiwakeError) as error:
                # The crawl is worth more than its provisional labels, and the last training reports any lasting fault.
                logger.warning("Training a provisional model failed: %s", error)
        self._training = False

    async def close(self) -> None:
        await self._pool.close()


def usable_model(notes: Mapping[str, Note]) -> ModelCard | None:
    """The store's model, if it fits the store's vectors. `notes` holds those named in MODEL_NOTES."""
    model = CURRENT_MODEL.among(notes)
    return model if model and model.analysis == ANALYSIS.among(notes) else None


def _train(options: Options) -> tuple[ModelCard, float]:
    """Also the processor time that it took, but for loading the libraries."""
    import classifiers.training  # noqa: F401
    from pipelines.learning import train_model

    started = time.process_time()
    with open_store(options.store) as store:
        return train_model(store, options, provisional=True), time.process_time() - started
