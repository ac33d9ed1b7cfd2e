"""Cookies, kept for one run and sent only to the very host that set them."""

from collections import OrderedDict

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from pipelines.net.urls import split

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
        self._jars: OrderedDict[str, _Jar] = OrderedDict()

    def process_request(self, request: Request) -> None:
        if (jar := self._jars.get(split(request.url).host)) is not None:
            jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            host = split(request.url).host
            jar = self._jars.setdefault(host, _Jar())
            self._jars.move_to_end(host)
            jar.take_from(response, request)
            if len(self._jars) > _MOST_HOSTS:
                self._jars.popitem(last=False)
        return response
