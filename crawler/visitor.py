"""One URL's visit: ask leave, send the request, and say what its answer means."""

from typing import TYPE_CHECKING, Any

from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES

from crawler.fetching.addresses import Reach
from crawler.fetching.failures import BrokenReply, FetchError, NoAnswer, NotNow, OutOfBounds, Unsuitable
from crawler.fetching.redirects import REDIRECTS, redirect_target
from crawler.fetching.refresh import forwards_to, with_meta_refresh
from crawler.fetching.requests import header_pairs
from crawler.freshness.validators import conditions, restored
from crawler.frontier.candidates import position_of
from crawler.frontier.priorities import next_sequence
from crawler.politeness.circuit_breaker import Trouble
from crawler.politeness.page_terms import links_of, may_have_licence, stored_with_terms, wishes_in
from crawler.politeness.robots import DISALLOWED
from crawler.rendering.renderer import ScriptsNotNow
from crawler.state.visits import CategoryRead, Ended, Postponed, Redirected, Unchanged, Visit
from crawler.taxonomy.category_formats import CATEGORY_TYPES
from crawler.taxonomy.category_job import profile_of, read_response
from pipelines.clock import now, timestamp
from pipelines.net.opt_outs import wishes_of
from pipelines.net.pace import SLOW_DOWN
from pipelines.records import FetchedPage
from pipelines.stages import OptedOut
from pipelines.stores.block_list import BLOCKED
from pipelines.stores.tables import Code, Outcome, UrlRecord
from pipelines.workers.pool import Abandoned, JobError

if TYPE_CHECKING:
    from crawler.session import Session

_TRIES, _TRIES_WHEN_BUSY = 3, 8
_START_SECONDS = 15
# Accepted for later, no content, reset content, and a part.
_NOT_THE_PAGE = (202, 204, 205, 206)


class Visitor:
    def __init__(self, session: "Session") -> None:
        self._session = session

    async def prepare(self, record: UrlRecord) -> Visit | dict[str, object] | None:
        """The meta of the request to send, or why there will be none; None if the URL must wait for another turn."""
        session, reach = self._session, self._reach(record)
        patience = self._patience(record)
        try:
            addresses = await session.network.vet(record.url, reach)
            if not session.dispatcher.take_slot(record, addresses[0]):
                return None
            if not await session.permission.robots_allow(record.url, reach, patience):
                return Ended(record, Outcome.DISALLOWED, DISALLOWED)
            # Fetching a file of rules uses up the turn.
            if session.dispatcher.due(record.origin) > now():
                return None
            opt_out = await session.permission.opt_out(record.url, reach, patience)
        except FetchError as error:
            return self.after_error(record, error)
        if opt_out and not record.category_position:
            return Ended(record, Outcome.OPTED_OUT, opt_out)
        if session.dispatcher.due(record.origin) > now():
            return None
        types = (*session.options.content_types, *(CATEGORY_TYPES if record.category_position else ()))
        meta = {"record": record, "visit": next_sequence(), "reach": reach, "opt_out": opt_out, "content_types": types}
        meta["language"] = await session.languages.of(record, session.directories.get(record.directory))
        if record.category_position:
            meta["copy"], meta["conditions"] = await session.category_cache.copy_of(record.key)
        elif record.outcome == Outcome.STORED:
            meta["conditions"] = conditions(record.etag, record.last_modified)
        return {**meta, **patience}

    async def receive(self, record: UrlRecord, response: Response) -> Visit | FetchedPage:
        """Ends the host's turn. A page that is returned goes on to the item pipelines."""
        session = self._session
        profile = session.directories[record.directory].profile if record.category_position else ""
        try:
            visit = self._after_status(record, response)
            if isinstance(visit, Unchanged):
                kept = await session.writes.call(stored_with_terms, session.store, _fetched_page(record, response))
                opt_out = await self._terms_of(kept, response.meta) if kept else ""
                return Ended(record, Outcome.OPTED_OUT, opt_out) if opt_out else visit
            if visit:
                return visit
            says = parsed.render if (parsed := profile_of(profile)) else None
            page = _fetched_page(record, response)
            if response.status == 304:
                page = restored(page, response.meta["copy"])
            # A page that is on its way elsewhere is no empty shell.
            refresh = forwards_to(page)
            page = await session.renderer.improve(page, response.meta, bool(says) if refresh else says)
            opt_out = await self._terms_of(page, response.meta) if may_have_licence(page) else ""
        except NoAnswer as error:
            # Only this page names the licence that cannot be had, so its origin stays open.
            return self.after_error(record, BrokenReply(str(error)))
        except NotNow as error:
            return self.after_error(record, error)
        finally:
            session.dispatcher.release(record.origin)
        if opt_out and not record.category_position:
            return Ended(record, Outcome.OPTED_OUT, opt_out, await session.workers.run(links_of, page, session.options))
        if refresh:
            page = await session.workers.run(with_meta_refresh, page, refresh)
        meta = {**response.meta, "opt_out": response.meta["opt_out"] or opt_out}
        return await self._read_category(record, page, profile, meta) if record.category_position else page

    async def _terms_of(self, page: FetchedPage, meta: dict[str, Any]) -> str:
        """The rule by which the page, or a licence that it links to, opts out."""
        wishes = await self._session.workers.run(wishes_in, page)
        # The item pipelines judge a new page's noindex, since a passing notice may have it too.
        own = wishes.opt_out if page.status == 304 else wishes.no_mining
        return own or await self._session.permission.licence_opt_out(page.url, wishes.licences, meta)

    async def _read_category(self, record: UrlRecord, page: FetchedPage, profile: str, meta: dict[str, Any]) -> Visit:
        found = await self._session.workers.run(
            read_response, page, position_of(record), profile, bool(meta["opt_out"])
        )
        self._session.category_cache.keep(page, may_keep=found.may_keep, had_copy=bool(meta["copy"]))
        if found.forwards_to:
            return Redirected(record, found.forwards_to, "meta refresh", page.status, Code.META_REFRESH)
        if found.fault:
            return Ended(record, Outcome.FAILED, found.fault)
        if found.reading.outside:
            code = Code.DOUBTFUL if found.reading.lacks_site_link else Code.NONE
            return Ended(record, Outcome.DROPPED, found.reading.outside, status=page.status, code=code)
        return CategoryRead(record, found.reading, page.rendering, page.status)

    def after_error(self, record: UrlRecord, error: BaseException) -> Visit:
        breaker, reason = self._session.breaker, str(error)
        match error:
            case NotNow(until=until):
                breaker.hold(record.origin, max(until, now()))
                return Postponed(record, reason, _TRIES if isinstance(error, ScriptsNotNow) else None)
            case Abandoned():
                return Postponed(record, reason)
            case NoAnswer():
                breaker.failed(record.origin, Trouble.NO_ANSWER, reason)
                return Postponed(record, reason)
            case BrokenReply():
                breaker.failed(record.origin, _blame(record, Trouble.BROKEN_REPLY), reason)
                return Postponed(record, reason, _TRIES)
            case Unsuitable():
                breaker.answered(record.origin)
                return Ended(record, Outcome.UNSUITABLE, reason)
            case OutOfBounds():
                return Ended(record, Outcome.BLOCKED if reason == BLOCKED else Outcome.OUT_OF_BOUNDS, reason)
            case OptedOut(links=links, unindexed=unindexed):
                return Ended(record, Outcome.OPTED_OUT, reason, links, unindexed)
            case DropItem() | IgnoreRequest():
                return Ended(record, Outcome.DROPPED, reason or "a pipeline or middleware dropped it")
            case JobError():
                return Ended(record, Outcome.FAILED, reason)
        return self._session.fault(record, error)

    def _after_status(self, record: UrlRecord, response: Response) -> Visit | None:
        """None for a response that holds the page."""
        status, reason = response.status, f"HTTP {response.status}"
        # Error pages say noindex of themselves, but a reservation of rights is the site's.
        if (
            status >= 400
            and record.outcome == Outcome.STORED
            and (rule := wishes_of(header_pairs(response), ()).no_mining)
        ):
            return Ended(record, Outcome.OPTED_OUT, rule)
        if status in SLOW_DOWN:
            return Postponed(record, reason, _TRIES_WHEN_BUSY, status)
        if status >= 500 or status == 408:
            self._session.breaker.failed(record.origin, _blame(record, Trouble.SERVER_ERROR), reason)
            return Postponed(record, reason, _TRIES, status)
        self._session.breaker.answered(record.origin)
        if status in REDIRECTS:
            target = redirect_target(response)
            return (
                Redirected(record, target, reason, status)
                if target
                else Ended(record, Outcome.FAILED, f"{reason} to no web address", status=status)
            )
        if status == 304 and response.meta.get("conditions"):
            if record.category_position:
                return None
            opt_out = wishes_of(header_pairs(response), ()).opt_out
            return Ended(record, Outcome.OPTED_OUT, opt_out) if opt_out else Unchanged(record)
        is_page = 200 <= status < 300 and status not in _NOT_THE_PAGE
        return None if is_page else Ended(record, Outcome.FAILED, reason, status=status)

    def _patience(self, record: UrlRecord) -> dict[str, Any]:
        """A person is waiting to hear whether a new start URL can be read, unless they have chosen a time-out."""
        settings = self._session.settings
        is_default = (settings.getpriority("DOWNLOAD_TIMEOUT") or 0) <= SETTINGS_PRIORITIES["project"]
        return {"download_timeout": _START_SECONDS} if is_default and self._session.would_confirm(record) else {}

    def _reach(self, record: UrlRecord) -> Reach:
        if directory := self._session.directories.get(record.directory):
            return Reach(directory.reach)
        return Reach[self._session.options.import_reach.upper()]


def _blame(record: UrlRecord, trouble: Trouble) -> Trouble:
    return Trouble.SAME_URL_AGAIN if record.attempts else trouble


def _fetched_page(record: UrlRecord, response: Response) -> FetchedPage:
    return FetchedPage(
        key=record.key,
        url=record.url,
        depth=record.depth,
        fetched_at=timestamp(),
        status=response.status,
        headers=header_pairs(response),
        body=response.body,
    )
