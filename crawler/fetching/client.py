"""One HTTP exchange, within its limits of time, size and type."""

import asyncio
import base64
import logging
import os
import ssl
import time
from collections.abc import Callable
from contextlib import suppress

import aiohttp
from aiohttp.abc import AbstractResolver
from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.settings import Settings
from yarl import URL

from crawler.fetching.body import Wanted
from crawler.fetching.connector import AWAITED, Connector, never_repeat
from crawler.fetching.failures import (
    BadChain,
    BrokenReply,
    ConnectionRefused,
    ConnectionTimedOut,
    FetchError,
    NoAnswer,
    ReplyTimedOut,
    StaleConnection,
)
from crawler.fetching.reply import Reply
from crawler.fetching.requests import fetch_options, typed_response
from crawler.fetching.tls import Tls
from pipelines.net.urls import split

logger = logging.getLogger(__name__)
_CONNECT_SECONDS, _NO_LIMIT = 10, 2**40
# OpenSSL's codes for an issuer that is missing (2, 20, 21), has expired (10) or leads to an unknown root (19).
_CHAIN_FAULTS = (2, 10, 19, 20, 21)


class Client:
    """Fetch options: `content_types` that a 2xx reply may have; `truncate`, to keep the start of a large body."""

    def __init__(
        self, settings: Settings, resolver: AbstractResolver, user_agent: str, on_connected: Callable[[], None]
    ) -> None:
        """`on_connected` is called between connecting and sending, and may raise to prevent that."""
        self._timeout, self._most_bytes = settings.getfloat("DOWNLOAD_TIMEOUT"), settings.getint("DOWNLOAD_MAXSIZE")
        self.tls = Tls(verify=settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"))
        self._user_agent, self._warn_bytes = user_agent, settings.getint("DOWNLOAD_WARNSIZE")
        self._session = aiohttp.ClientSession(
            connector=Connector(resolver, on_connected, _bind_address(settings)),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={} if settings.getbool("COMPRESSION_ENABLED") else {"Accept-Encoding": "identity"},
            skip_auto_headers=["Content-Type"],
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            middlewares=[never_repeat],
        )

    async def fetch(self, request: Request) -> Response:
        options, started = fetch_options(request), time.monotonic()
        most_bytes = request.meta.get("download_maxsize", self._most_bytes) or _NO_LIMIT
        wanted = Wanted(most_bytes, options.get("content_types"), options.get("truncate", False))
        # A user's errback may want to read an error page.
        keeps_errors = not options.get("is_internal")
        reply = Reply(most_bytes, wanted.check, keeps_errors=keeps_errors, is_to_head=request.method == "HEAD")
        try:
            fault = await self._exchange(request, reply)
        except BrokenReply as error:
            raise StaleConnection(str(error)) if reply.is_on_used_connection else error from error.__cause__
        sent, head = bytes(reply.framing.body), reply.framing.head
        reply.framing.body.clear()  # The reply lives as long as its idle connection.
        if head is None:
            # A time-out is the server's own doing, and leaves no fault in the reply.
            if reply.is_on_used_connection and reply.fault and fault is reply.fault:
                raise StaleConnection(str(fault))
            raise fault or BrokenReply("the reply is not HTTP")
        if head.status == 407:
            raise NoAnswer("the proxy answered 407")
        headers = Headers()
        for name, value in head.fields:
            headers.appendlist(name, value)
        # The status and headers of a refusal count, whatever becomes of its body.
        body = wanted.body(head, sent, fault) if head.holds_page else b""
        if keeps_errors and not head.holds_page:
            with suppress(FetchError):
                body = wanted.body(head, sent, fault)
        if 0 < request.meta.get("download_warnsize", self._warn_bytes) < len(body):
            logger.warning("%s has %d bytes, more than DOWNLOAD_WARNSIZE", request, len(body))
        request.meta["download_latency"] = time.monotonic() - started
        return typed_response(request.url, head.status, headers, body)

    async def close(self) -> None:
        await self._session.close()

    async def _exchange(self, request: Request, reply: Reply) -> FetchError | None:
        """Why the reply was not read to its end, if it was not."""
        seconds = request.meta.get("download_timeout", self._timeout)
        headers = {name.decode(): b",".join(values).decode() for name, values in request.headers.items()}
        # Credentials for the proxy must not travel on to the site inside a tunnel.
        headers.pop("Proxy-Authorization", None)
        headers["User-Agent"] = f"{headers.get('User-Agent', '')} {self._user_agent}".lstrip()
        proxy = proxy_of(request)
        # Loading the roots takes a moment, which a crawl that meets no TLS is spared.
        uses_tls = request.url.startswith("https:") or (proxy and proxy.scheme == "https")
        tls = self.tls.context_for(split(request.url).host) if uses_tls else True
        awaited = AWAITED.set(reply)
        try:
            async with (
                asyncio.timeout(seconds),
                self._session.request(
                    request.method,
                    URL(request.url, encoded=True),
                    headers=headers,
                    data=request.body or None,
                    allow_redirects=False,
                    proxy=proxy,
                    ssl=tls,
                ),
            ):
                return reply.fault
        except aiohttp.ClientConnectorCertificateError as error:
            raise _certificate_fault(error.certificate_error) from error
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError) as error:
            raise _connection_fault(error) from error
        except TimeoutError:
            return ReplyTimedOut(f"no complete reply in {seconds:g} s")
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
            raise BrokenReply(f"broken reply ({type(error).__name__})") from error
        finally:
            AWAITED.reset(awaited)


def proxy_of(request: Request) -> URL | None:
    """Scrapy's middleware moves the credentials to a header; aiohttp takes them in the address."""
    if not (proxy := request.meta.get("proxy")):
        return None
    if not (header := request.headers.get("Proxy-Authorization")):
        return URL(proxy)
    user, _, password = base64.b64decode(header.split()[-1]).decode("latin-1").partition(":")
    return URL(proxy).with_user(user).with_password(password)


def _certificate_fault(error: Exception) -> NoAnswer:
    reason = f"its certificate is not valid ({getattr(error, 'verify_message', 'unknown')})"
    is_of_chain = getattr(error, "verify_code", 0) in _CHAIN_FAULTS
    return BadChain(reason, getattr(error, "chain", [])) if is_of_chain else NoAnswer(reason)


def _connection_fault(error: aiohttp.ClientError) -> NoAnswer:
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return NoAnswer(f"the proxy answered {error.status}")
    if not isinstance(error, aiohttp.ClientConnectorError):
        return ConnectionTimedOut(f"no connection in {_CONNECT_SECONDS} s")
    if isinstance(error.os_error, ssl.SSLError):
        return NoAnswer(f"TLS failed ({error.os_error.reason})")
    whom = " to the proxy" if isinstance(error, aiohttp.ClientProxyConnectionError) else ""
    return ConnectionRefused(f"cannot connect{whom}" + (f" ({os.strerror(error.errno)})" if error.errno else ""))


def _bind_address(settings: Settings) -> tuple[str, int] | None:
    given = settings["DOWNLOAD_BIND_ADDRESS"]
    return None if not given else (given, 0) if isinstance(given, str) else (given[0], given[1])
