"""Cookies, kept for one run and sent only to the very host that set them."""

from collections import OrderedDict

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from pipelines.urls import split

_MOST_HOSTS, _MOST_COOKIES, _MOST_BYTES = 2000, 30, 4096


class HostCookies:
    """A downloader middleware. Scrapy's own shares a jar among all hosts, and so cookies among a domain's."""

    def __init__(self) -> None:
        self._jars: OrderedDict[str, CookieJar] = OrderedDict()

    def process_request(self, request: Request) -> None:
        if (jar := self._jars.get(split(request.url).host)) is not None:
            jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            host = split(request.url).host
            jar = self._jars.setdefault(host, CookieJar())
            self._jars.move_to_end(host)
            for cookie in jar.make_cookies(response, request):
                if len(jar) < _MOST_COOKIES and len(cookie.name) + len(cookie.value or "") <= _MOST_BYTES:
                    jar.set_cookie_if_ok(cookie, request)
            if len(self._jars) > _MOST_HOSTS:
                self._jars.popitem(last=False)
        return response
