"""What a session leaves to those it crawls with: other hosts' requests, training, and when to end."""

from typing import TYPE_CHECKING, Protocol

from scrapy import Request
from scrapy.http import Response

from crawler.components.background_training import BackgroundTrainer
from crawler.state.tally import FINISHED

if TYPE_CHECKING:
    from crawler.session import Session


class Company(Protocol):
    @property
    def model_id(self) -> str: ...

    def start(self) -> None: ...

    async def send(self, request: Request) -> Response: ...

    def listed_pages_stored(self, count: int) -> None: ...

    def nothing_due(self) -> None: ...

    async def close(self) -> None: ...


class Alone:
    """A crawl in one process does all of it itself."""

    def __init__(self, session: "Session") -> None:
        self._session = session
        self._trainer = BackgroundTrainer(session.store, session.options)

    @property
    def model_id(self) -> str:
        return self._trainer.model.id if self._trainer.model else ""

    def start(self) -> None:
        self._session.dispatcher.cap(self._session.options.max_pages or None)

    async def send(self, request: Request) -> Response:
        return await self._session.network.send(request)

    def listed_pages_stored(self, count: int) -> None:
        self._session.spawn(self._trainer.listed_pages_stored(count))

    def nothing_due(self) -> None:
        self._session.dispatcher.stop()
        self._session.spawn(self._release_or_finish())

    async def close(self) -> None:
        await self._trainer.close()

    async def _release_or_finish(self) -> None:
        session = self._session
        result = await session.writes.call(session.batch_writer.release_all)
        if not result.newly_queued:
            session.stop(FINISHED)
        elif not session.tally.ending:
            session.settled([], result)
            session.dispatcher.start()
