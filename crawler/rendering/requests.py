"""What a page's scripts ask for. Each hop passes the address guard, the site's rules and the throttle."""

from collections.abc import Callable
from dataclasses import dataclass

from scrapy.http import Response

from classifiers.errors import ShiwakeError
from crawler.fetching.failures import NotNow, OutOfBounds
from crawler.fetching.redirects import REDIRECTS, follow_redirects
from crawler.fetching.requests import FetchOptions, exact_request
from crawler.frontier.traps import refuse_shape
from crawler.politeness.network import Network
from crawler.politeness.permission import Permission
from crawler.politeness.rules_files import Download
from crawler.politeness.throttle import HostThrottle
from pipelines.net.opt_outs import Wishes, wishes_of
from pipelines.net.pace import SLOW_DOWN
from pipelines.net.urls import split
from pipelines.records import header_pairs

_MOST_REDIRECTS = 3


@dataclass(frozen=True)
class Access:
    """The parts of a crawl that a render fetches through."""

    network: Network
    permission: Permission
    throttle: HostThrottle
    download: Download
    fail: Callable[[Exception], None]


class ScriptRequests:
    def __init__(self, access: Access, page: FetchOptions, is_wanted: Callable[[], bool]) -> None:
        """`page` are the fetch options of the page's own request."""
        self._access, self._reach = access, page["reach"]
        inherited = {name: page[name] for name in ("reach", "visit", "language", "proxy") if name in page}
        self._options = inherited | {"is_wanted": is_wanted, "is_part": True}
        self.missed: NotNow | None = None
        """Why something could not be fetched just now."""

    async def fetch(self, url: str, headers: dict[str, str], is_script: bool) -> Response:
        async def get(hop: str) -> Response | None:
            return await self._get(hop, headers if split(hop).origin == split(url).origin else {}, is_script)

        try:
            response, _ = await follow_redirects(url, get, _MOST_REDIRECTS)
        except NotNow as error:
            self.missed = error
            raise
        except ShiwakeError as error:
            self._access.fail(error)
            raise
        if response is None or response.status in REDIRECTS:
            raise OutOfBounds("not allowed")
        return response

    async def _get(self, url: str, headers: dict[str, str], is_script: bool) -> Response | None:
        access, permission = self._access, self._access.permission
        await access.network.vet(url, self._reach)
        if refuse_shape(url) or not await permission.robots_allow(url, self._reach):
            return None
        # Data ends up as the page's text, so its owner's opt-out holds. APIs say noindex as a matter of course.
        if not is_script and await permission.opt_out(url, self._reach):
            return None
        response = await access.download(exact_request(url, self._options, headers=headers))
        if response.status in SLOW_DOWN:
            raise NotNow(f"{url} answered {response.status}", access.throttle.ready_at(split(url).host))
        wishes = Wishes() if is_script else wishes_of(header_pairs(response), ())
        is_refused = wishes.no_mining or await permission.licence_opt_out(url, wishes.licences, self._options)
        return None if is_refused else response
