"""What a page's scripts ask for. Each hop passes the guard, the site's rules and the gate."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from scrapy.http import Response

from classifiers.errors import ShiwakeError
from crawler.fetching.failures import NotNow, OutOfBounds
from crawler.fetching.redirects import REDIRECTS, redirect_target
from crawler.fetching.requests import exact_request, header_pairs
from crawler.frontier.traps import refuse_shape
from pipelines.net.opt_outs import Wishes, wishes_of
from pipelines.net.pace import SLOW_DOWN
from pipelines.net.urls import split

if TYPE_CHECKING:
    from crawler.session import Session

_MOST_REDIRECTS = 3


class ScriptRequests:
    def __init__(self, session: "Session", page_meta: Mapping[str, Any], is_wanted: Callable[[], bool]) -> None:
        self._session, self._reach = session, page_meta["reach"]
        self._meta = {"reach": self._reach, "visit": page_meta["visit"], "is_wanted": is_wanted}
        self._meta["language"] = page_meta.get("language", "")
        self.missed: NotNow | None = None
        """Why something could not be fetched just now."""

    async def fetch(self, url: str, headers: dict[str, str], is_script: bool) -> Response:
        try:
            return await self._follow(url, headers, is_script)
        except NotNow as error:
            self.missed = error
            raise
        except ShiwakeError as error:
            self._session.fail(error)
            raise

    async def _follow(self, url: str, headers: dict[str, str], is_script: bool) -> Response:
        session, permission = self._session, self._session.permission
        for _ in range(_MOST_REDIRECTS + 1):
            await session.network.vet(url, self._reach)
            if refuse_shape(url) or not await permission.robots_allow(url, self._reach):
                break
            # Data ends up as the page's text, so its owner's opt-out holds. APIs say noindex as a matter of course.
            if not is_script and await permission.opt_out(url, self._reach):
                break
            response = await session.download(exact_request(url, self._meta, headers=headers))
            if response.status in SLOW_DOWN:
                raise NotNow(f"{url} answered {response.status}", session.throttle.ready_at(split(url).host))
            wishes = Wishes() if is_script else wishes_of(header_pairs(response), ())
            if wishes.no_mining or await permission.licence_opt_out(url, wishes.licences, self._meta):
                break
            if response.status not in REDIRECTS:
                return response
            if not (target := redirect_target(response)):
                break
            if split(target).origin != split(url).origin:
                headers = {}
            url = target
        raise OutOfBounds("not allowed")
