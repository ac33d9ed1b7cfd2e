"""The frontier as Scrapy's engine sees it."""

from collections import deque
from typing import TYPE_CHECKING, Any, cast

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

if TYPE_CHECKING:
    from crawler.session import Session


class FrontierScheduler(BaseScheduler):
    """Holds only requests whose hosts are ready; the queue itself is in the store.

    The dispatcher sends them with `engine.crawl`, which is the one public way to wake an idle engine.
    """

    def __init__(self) -> None:
        self._ready: deque[Request] = deque()

    def open(self, spider: Spider) -> Deferred[None]:
        session: Session = cast(Any, spider).session
        self._session = session
        return deferred_from_coro(session.open())

    def close(self, reason: str) -> Deferred[None]:
        return deferred_from_coro(self._session.close(reason))

    def has_pending_requests(self) -> bool:
        """The session, which knows what is resting, closes the spider itself."""
        return True

    def enqueue_request(self, request: Request) -> bool:
        self._ready.append(request)
        return True

    def next_request(self) -> Request | None:
        return self._ready.popleft() if self._ready else None
