"""Requests that shiwake makes itself, and what it notes in a request's meta."""

from typing import Any

from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

FETCH = "shiwake_fetch"
"""The one key of `Request.meta` that holds fetch options, so that none can clash with a user's own."""

FetchOptions = dict[str, Any]
"""`reach`, `visit`, `language`, `content_types`, `truncate`, `refusal`, and the flags `for_rules`, `is_wanted`,
`is_internal`, `is_part` (of the visit before it) and `is_patient` (it cannot be queued again, and so waits long)."""

_SCRAPYS_OWN = ("download_timeout", "download_maxsize", "proxy", "depth")
# The caller follows redirects and tries again, and no middleware is to do it twice.
_AS_ANSWERED = {"verbatim_url": True, "dont_redirect": True, "dont_retry": True, "handle_httpstatus_all": True}


def exact_request(url: str, options: FetchOptions, **arguments: Any) -> Request:
    """A request for exactly this URL, which the caller has checked against its site's rules."""
    meta = {**_AS_ANSWERED, **{name: options[name] for name in _SCRAPYS_OWN if name in options}}
    if options.get("for_rules"):
        meta["dont_cache"] = True
    request = Request(url, meta=meta, dont_filter=True, **arguments)
    set_fetch_options(request, {**options, "is_internal": True})
    return request


def set_fetch_options(request: Request, options: FetchOptions) -> None:
    """Also marks the request's URL as checked."""
    request.meta[FETCH] = {**options, "url": request.url}


def fetch_options(request: Request) -> FetchOptions:
    """Empty for a request that has not been checked, such as a copy for another URL."""
    options: FetchOptions = request.meta.get(FETCH) or {}
    return options if options.get("url") == request.url else {}


def typed_response(url: str, status: int, headers: Headers, body: bytes) -> Response:
    """Of the class that Scrapy would choose, such as HtmlResponse."""
    return responsetypes.from_args(headers, url, body=body)(url, status, headers, body)


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode("latin-1").strip()
