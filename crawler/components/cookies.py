"""Cookies, kept for one run and sent only to the very host that set them."""

from collections import OrderedDict
from typing import Self

from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.python import to_bytes

_MOST_HOSTS, _MOST_COOKIES, _MOST_BYTES = 2000, 180, 4096
_MOST_BYTES_IN_ALL = 32 * 1024


class _Jar(CookieJar):
    """When it is full, the cookie that was set longest ago makes room, as in a browser."""

    def __init__(self) -> None:
        super().__init__()
        self._by_age: OrderedDict[tuple[str, str, str], None] = OrderedDict()

    def take_from(self, response: Response, request: Request) -> None:
        for cookie in self.make_cookies(response, request)[-_MOST_COOKIES:]:
            if len(cookie.name) + len(cookie.value or "") <= _MOST_BYTES:
                self.set_cookie_if_ok(cookie, request)
                self._by_age[key := (cookie.domain, cookie.path, cookie.name)] = None
                self._by_age.move_to_end(key)
        sizes = {(each.domain, each.path, each.name): len(each.name) + len(each.value or "") for each in self}
        self._by_age = OrderedDict.fromkeys(key for key in self._by_age if key in sizes)
        while len(sizes) > _MOST_COOKIES or sum(sizes.values()) > _MOST_BYTES_IN_ALL:
            oldest, _ = self._by_age.popitem(last=False)
            self.clear(*oldest)
            del sizes[oldest]


class HostCookies:
    """A downloader middleware. Scrapy's own shares a jar among all hosts, and so cookies among a domain's."""

    def __init__(self) -> None:
        self._jars: LRUCache[str, _Jar] = LRUCache(_MOST_HOSTS)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        if request.meta.get("dont_merge_cookies"):
            return
        if request.cookies:
            given = request.cookies
            pairs = given.items() if isinstance(given, dict) else [(each["name"], each["value"]) for each in given]
            lines = [to_bytes(name) + b"=" + to_bytes(_text(value)) + b"; Path=/" for name, value in pairs]
            self.process_response(request, Response(request.url, headers={"Set-Cookie": lines}))
        if (jar := self._jars.get(_host(request))) is not None:
            jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies"):
            self._jars.setdefault(_host(request), _Jar()).take_from(response, request)
        return response


def _host(request: Request) -> str:
    return (urlparse_cached(request).hostname or "").rstrip(".")


def _text(value: object) -> str | bytes:
    return value if isinstance(value, bytes) else str(value)
