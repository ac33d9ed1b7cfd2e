"""Provisional models during a crawl: the first from a few listings, then whenever their number has doubled."""

import logging

from classifiers.errors import ShiwakeError
from crawler.frontier.ranks import LISTED
from pipelines.options import Options
from pipelines.remembered import ANALYSIS
from pipelines.stores.contract import Store
from pipelines.stores.models import CURRENT_MODEL, ModelCard
from pipelines.stores.opening import open_store
from pipelines.stores.tables import Entry, Outcome
from pipelines.workers import JobError, WorkerPool

logger = logging.getLogger(__name__)
_FEWEST_EXAMPLES = 10


class BackgroundTrainer:
    def __init__(self, store: Store, options: Options) -> None:
        self._options, self._listed_pages = options, store.count(Entry, {"outcome": Outcome.STORED, "rank": LISTED})
        stored = CURRENT_MODEL.read(store)
        self.model = model = stored if stored and stored.analysis == ANALYSIS.read(store) else None
        self._next_at = max(_FEWEST_EXAMPLES, 2 * model.examples if model else 0)
        self._pool = WorkerPool(1, niceness=5)
        self._training = False

    async def listed_pages_stored(self, count: int) -> None:
        self._listed_pages += count
        if self._training:
            return
        self._training = True
        while self._listed_pages >= self._next_at:
            self._next_at = 2 * self._listed_pages
            try:
                self.model = await self._pool.run(_train, self._options)
            except (JobError, ShiwakeError) as error:
                # The crawl is worth more than its provisional labels, and the last training reports any lasting fault.
                logger.warning("Training a provisional model failed: %s", error)
        self._training = False

    async def close(self) -> None:
        await self._pool.close()


def _train(options: Options) -> ModelCard:
    from pipelines.learning import train_model

    with open_store(options.store) as store:
        return train_model(store, options, provisional=True)
