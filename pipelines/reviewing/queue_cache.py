"""Keeping the queue ready, so that no request waits for a pass over the store."""

import logging
import threading
import time

from pipelines.db.contract import Store
from pipelines.db.tables import Digest
from pipelines.reviewing.known_categories import known_categories
from pipelines.reviewing.queue import Queue, build_queue, model_id
from pipelines.stores.opening import open_store

logger = logging.getLogger(__name__)
_PATIENCE, _REST = 0.15, 30.0
_QUICKLY_ORDERED = 2000


class QueueCache:
    """Rebuilds the review queue on a thread when the model or the pages change."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._builder: threading.Thread | None = None
        self._queue: Queue | None = None
        self._built_at, self._expired = 0.0, False
        self.error = ""

    def expire(self) -> None:
        self._expired = True

    def get(self, store: Store) -> Queue | None:
        """The last queue, while a newer one is being made; None until there is a first."""
        started, is_small = None, False
        with self._lock:
            if not self.is_building and self._is_due(store):
                self._expired, is_small = False, store.count(Digest, {}) <= _QUICKLY_ORDERED
                started = self._builder = threading.Thread(target=self._build, args=(store.location,), daemon=True)
                started.start()
        if started and is_small:
            started.join(_PATIENCE)
        return self._queue

    @property
    def is_building(self) -> bool:
        return self._builder is not None and self._builder.is_alive()

    def _is_due(self, store: Store) -> bool:
        queue, rested = self._queue, time.monotonic() - self._built_at > _REST
        if self._expired or self.error:
            return self._expired or rested
        if queue is None or queue.model != model_id(store):
            return True
        return rested and (not queue.settled or queue.pages != store.count(Digest, {}))

    def _build(self, location: str) -> None:
        try:
            with open_store(location) as store:
                queue = build_queue(store)
                # So that the first category typed does not wait for it.
                known_categories(store.location).index(store)
            self._queue, self.error = queue, ""
        except Exception as error:
            logger.exception("Ordering the review queue failed")
            self.error = str(error) or type(error).__name__
        self._built_at = time.monotonic()
