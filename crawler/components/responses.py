"""Downloader middlewares that judge a response before the spider sees it, in the order in which they do."""

from dataclasses import replace

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Headers, HtmlResponse, Response, TextResponse

from crawler.components.analysis import AnalysisExtension
from crawler.components.context import Component
from crawler.components.control import RunControl
from crawler.components.outcomes import VisitOver, blame, tries
from crawler.components.politeness import PolitenessExtension
from crawler.components.store import StoreExtension
from crawler.components.tickets import Ticket, Tickets
from crawler.fetching.failures import BrokenReply, MiningRefused, NoAnswer
from crawler.fetching.head import renewed_headers
from crawler.fetching.redirects import REDIRECTS, redirect_target
from crawler.fetching.refresh import forwards_to, with_meta_refresh
from crawler.fetching.requests import FetchOptions, fetch_options, typed_response
from crawler.freshness.validators import conditions
from crawler.politeness.circuit_breaker import Trouble
from crawler.politeness.page_terms import links_of, may_have_licence, may_refuse_mining, stored_with_terms, wishes_in
from crawler.rendering.renderer import Renderer
from crawler.rendering.requests import Access
from crawler.state.visits import Ended, Postponed, Redirected, Unchanged, Visit
from crawler.taxonomy.category_job import profile_of
from pipelines.db import bodies
from pipelines.db.tables import CategoryResponse, Outcome, UrlRecord
from pipelines.net.opt_outs import wishes_of
from pipelines.net.pace import SLOW_DOWN
from pipelines.records import AS_FETCHED, RENDERED_TYPE, FetchedPage, header_pairs

# A host that asks for a pause has not failed, and gets this many tries more.
_MORE_TRIES_WHEN_BUSY = 5
# Accepted for later, no content, reset content, and a part.
_NOT_THE_PAGE = (202, 204, 205, 206)


class _Middleware(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._tickets, self._politeness = Tickets.from_crawler(crawler), PolitenessExtension.from_crawler(crawler)
        self._workers = AnalysisExtension.from_crawler(crawler).workers
        self._writes = StoreExtension.from_crawler(crawler).writes

    async def _opt_out(self, page: FetchedPage, fetch: FetchOptions) -> str:
        """The rule by which the page, or a licence that it links to, opts out."""
        wishes = await self._workers.run(wishes_in, page)
        # The item pipelines judge a new page's noindex, since a passing notice may have it too.
        own = wishes.opt_out if page.status == 304 else wishes.no_mining
        try:
            return own or await self._politeness.permission.licence_opt_out(page.url, wishes.licences, fetch)
        except NoAnswer as error:
            # Only this page names the licence that cannot be had, so its origin stays open.
            raise BrokenReply(str(error)) from error


class StatusMiddleware(_Middleware):
    """Turns a redirect or an error into the frontier's next step. A spider's own requests are left to Scrapy's."""

    def process_response(self, request: Request, response: Response) -> Response:
        ticket = self._tickets.of(request)
        if ticket and ticket.record and (visit := self._visit(ticket.record, request, response)):
            raise VisitOver(visit)
        return response

    def _visit(self, record: UrlRecord, request: Request, response: Response) -> Visit | None:
        """None for a response that holds the page, or stands for it."""
        status, reason, breaker = response.status, f"HTTP {response.status}", self._politeness.breaker
        if status >= 400:
            # Error pages say noindex of themselves, but a reservation of rights is the site's.
            if record.outcome == Outcome.STORED and (rule := wishes_of(header_pairs(response), ()).no_mining):
                return Ended(record, Outcome.OPTED_OUT, rule)
            if self._is_retried(status):
                most = tries(self.crawler.settings)
                if status in SLOW_DOWN:
                    return Postponed(record, reason, most + _MORE_TRIES_WHEN_BUSY * (most > 1), status)
                breaker.failed(record.origin, blame(record, Trouble.SERVER_ERROR), reason)
                return Postponed(record, reason, most, status)
        breaker.answered(record.origin)
        if status in REDIRECTS and self.crawler.settings.getbool("REDIRECT_ENABLED"):
            if target := redirect_target(response):
                return Redirected(record, target, reason, status)
            reason += " to no web address"
        is_page = 200 <= status < 300 and status not in _NOT_THE_PAGE
        is_conditional = "If-None-Match" in request.headers or "If-Modified-Since" in request.headers
        if is_page or (status == 304 and is_conditional):
            return None
        return Ended(record, Outcome.FAILED, reason, status=status)

    def _is_retried(self, status: int) -> bool:
        settings = self.crawler.settings
        if settings.getpriority("RETRY_HTTP_CODES"):
            return status in map(int, settings.getlist("RETRY_HTTP_CODES"))
        return status >= 500 or status in (408, 429)


class RevalidationMiddleware(_Middleware):
    """Makes the frontier's requests conditional. A 304 for a category page is read from its stored copy."""

    async def process_request(self, request: Request) -> None:
        if not (ticket := self._tickets.of(request)) or not (record := ticket.record):
            return
        if record.category_position:
            ticket.cached = await self._writes.call(self.context.store.one, CategoryResponse, record.key)
            known = {name.lower(): value for name, value in ticket.cached.headers} if ticket.cached else {}
            request.headers.update(conditions(known.get("etag", ""), known.get("last-modified", "")))
        elif record.outcome == Outcome.STORED:
            request.headers.update(conditions(record.etag, record.last_modified))

    async def process_response(self, request: Request, response: Response) -> Response:
        if response.status != 304 or not (ticket := self._tickets.of(request)) or not (record := ticket.record):
            return response
        if cached := ticket.cached:
            headers = Headers()
            for name, value in renewed_headers(cached.headers, header_pairs(response)):
                headers.appendlist(name, value.encode("latin-1"))
            return typed_response(response.url, 200, headers, bodies.unpack(cached.body))
        page = page_of(ticket, response)
        wishes = wishes_of(page.headers, ())
        # A page with a fingerprint has passed this release's rules, and names no licence.
        if not (opt_out := wishes.opt_out) and (wishes.licences or not record.fingerprint):
            kept = await self._writes.call(stored_with_terms, self.context.store, page)
            opt_out = await self._opt_out(kept, ticket.fetch) if kept else ""
        raise VisitOver(Ended(record, Outcome.OPTED_OUT, opt_out) if opt_out else Unchanged(record))


class RenderingMiddleware(_Middleware):
    """Runs the scripts of the frontier's pages that need it, and of a spider's own with SHIWAKE_RENDER=always."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        polite, control = self._politeness, RunControl.from_crawler(crawler)
        access = Access(polite.network, polite.permission, polite.throttle, control.download, control.fail)
        self._renderer = Renderer(crawler, self.context.options, self._workers, access)
        crawler.signals.connect(self._renderer.close, signals.spider_closed)

    async def process_response(self, request: Request, response: Response) -> Response:
        if not (ticket := self._tickets.of(request)):
            return response
        record = ticket.record
        is_page = isinstance(response, HtmlResponse) and response.status == 200 and request.method == "GET"
        if not record and not (self.context.options.render == "always" and is_page):
            return response
        page, is_category = page_of(ticket, response), bool(record and record.category_position)
        profile = profile_of(self.context.directories[record.directory].profile) if record and is_category else None
        says = profile.render if profile else None
        # A page that is on its way elsewhere is no empty shell.
        refresh = forwards_to(page) if record else None
        attempts = record.attempts if record else tries(self.crawler.settings) + 2
        page = await self._renderer.improve(
            page, ticket.fetch, bool(says) if refresh else says, is_category=is_category, attempts=attempts
        )
        if refresh:
            page = await self._workers.run(with_meta_refresh, page, refresh)
        request.meta[AS_FETCHED] = page
        if not page.rendered:
            return response
        headers = response.headers.copy()
        headers["Content-Type"] = RENDERED_TYPE
        return HtmlResponse(response.url, response.status, headers, page.rendered, flags=response.flags)


class OptOutMiddleware(_Middleware):
    """Keeps a page that opts out of mining from the spider, whoever asked for it."""

    async def process_response(self, request: Request, response: Response) -> Response:
        ticket, fetch = self._tickets.of(request), fetch_options(request)
        if ticket and (record := ticket.record):
            # Its own tags are judged where it is parsed anyway.
            page = request.meta[AS_FETCHED]
            if may_have_licence(page) and (rule := await self._opt_out(page, ticket.fetch)):
                if not record.category_position:
                    links = await self._workers.run(links_of, page, self.context.options)
                    raise VisitOver(Ended(record, Outcome.OPTED_OUT, rule, links))
                ticket.opt_out = ticket.opt_out or rule
        elif fetch and not fetch.get("is_internal"):
            page = FetchedPage.from_response(response)
            page = page if isinstance(response, TextResponse) else replace(page, body=b"")
            if may_refuse_mining(page) and (rule := await self._opt_out(replace(page, status=200), fetch)):
                raise MiningRefused(rule)
        return response


def page_of(ticket: Ticket, response: Response) -> FetchedPage:
    """Under the address that the frontier knows it by, whatever a middleware has asked for in its place."""
    page = FetchedPage.from_response(response)
    record = ticket.record
    return (
        replace(page, key=record.key, url=record.url, depth=record.depth)
        if record
        else replace(page, depth=ticket.queued.depth)
    )
