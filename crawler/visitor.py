"""One URL's visit: ask leave, send the request, and say what its answer means."""

from typing import TYPE_CHECKING

from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler.category_job import read_response
from crawler.fetching.failures import BrokenReply, FetchError, NoAnswer, NotNow, Unsuitable
from crawler.fetching.handler import header
from crawler.fetching.redirects import REDIRECTS, redirect_target
from crawler.frontier.dispatcher import host_of
from crawler.frontier.offers import place_of
from crawler.frontier.outages import Trouble
from crawler.frontier.visits import CategoryRead, Ended, Postponed, Redirected, Visit
from crawler.manners.pace import SLOW_DOWN
from pipelines.clock import now, timestamp
from pipelines.records import FetchedPage
from pipelines.stores.tables import Entry, Outcome
from pipelines.workers import JobError

if TYPE_CHECKING:
    from crawler.session import Session

_TRIES, _TRIES_WHEN_BUSY = 3, 8
_CATEGORY_TYPES = ("text/html", "application/xhtml+xml")
_START_SECONDS = 15


class Visitor:
    def __init__(self, session: "Session") -> None:
        self._session = session

    async def refusal(self, entry: Entry) -> Visit | None:
        """Why the URL is not to be fetched now, if it is not."""
        session = self._session
        try:
            rules = await session.robots.rules(entry.origin)
        except FetchError as error:
            return self.after_failure(entry, error)
        session.gate.slow_to(host_of(entry.origin), rules.delay)
        return None if rules.allows(entry.url) else Ended(entry, Outcome.DISALLOWED, "robots.txt disallows it")

    def request_meta(self, entry: Entry) -> dict[str, object]:
        meta = {
            "entry": entry,
            "content_types": _CATEGORY_TYPES if entry.place else self._session.options.content_types,
        }
        if entry.directory == self._session.unconfirmed:
            meta["download_timeout"] = min(_START_SECONDS, self._session.settings.getfloat("DOWNLOAD_TIMEOUT"))
        return meta

    def after_failure(self, entry: Entry, error: BaseException) -> Visit:
        outages, reason = self._session.outages, str(error)
        match error:
            case NotNow(until=until):
                outages.hold(entry.origin, max(until, now()))
                return Postponed(entry, reason)
            case NoAnswer():
                outages.failed(entry.origin, Trouble.NO_ANSWER, reason)
                return Postponed(entry, reason)
            case BrokenReply():
                outages.failed(entry.origin, _blame(entry, Trouble.BROKEN_REPLY), reason)
                return Postponed(entry, reason, _TRIES)
            case Unsuitable():
                outages.answered(entry.origin)
                return Ended(entry, Outcome.UNSUITABLE, reason)
            case IgnoreRequest():
                return Ended(entry, Outcome.DROPPED, reason or "a downloader middleware ignored it")
        return self._session.fault(entry, error, logged=False)

    def after_status(self, entry: Entry, response: Response) -> Visit | None:
        """None for a response that holds the page."""
        status, reason = response.status, f"HTTP {response.status}"
        if status in SLOW_DOWN:
            return Postponed(entry, reason, _TRIES_WHEN_BUSY)
        if status >= 500 or status == 408:
            self._session.outages.failed(entry.origin, _blame(entry, Trouble.SERVER_ERROR), reason)
            return Postponed(entry, reason, _TRIES)
        self._session.outages.answered(entry.origin)
        if status in REDIRECTS:
            target = redirect_target(response)
            return Redirected(entry, target) if target else Ended(entry, Outcome.FAILED, f"{reason} to no web address")
        return None if status in (200, 203) else Ended(entry, Outcome.FAILED, reason)

    async def read_category(self, entry: Entry, response: Response) -> Visit:
        profile = self._session.directories[entry.directory].profile
        try:
            reading = await self._session.workers.run(
                read_response,
                response.body,
                header(response, "Content-Type"),
                entry.url,
                place_of(entry),
                profile,
            )
        except JobError as error:
            return Ended(entry, Outcome.FAILED, str(error))
        if isinstance(reading, str):
            return Redirected(entry, reading)
        return Ended(entry, Outcome.DROPPED, reading.outside) if reading.outside else CategoryRead(entry, reading)


def _blame(entry: Entry, trouble: Trouble) -> Trouble:
    return Trouble.SAME_URL_AGAIN if entry.attempts else trouble


def fetched_page(entry: Entry, response: Response) -> FetchedPage:
    return FetchedPage(
        key=entry.key,
        url=entry.url,
        depth=entry.depth,
        fetched_at=timestamp(),
        status=response.status,
        headers=tuple(
            (name.decode("latin-1"), value.decode("latin-1"))
            for name, values in response.headers.items()
            for value in values
            if name.lower() != b"set-cookie"
        ),
        body=response.body,
    )
