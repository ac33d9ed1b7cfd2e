"""One HTTP exchange, within its limits of time, size and type."""

import asyncio
import base64
import os
import ssl
from collections.abc import Callable

import aiohttp
from aiohttp.abc import AbstractResolver
from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.settings import Settings
from yarl import URL

from crawler.fetching.body import Wanted
from crawler.fetching.connector import AWAITED, Connector, never_repeat
from crawler.fetching.failures import BadChain, BrokenReply, FetchError, NoAnswer, StaleConnection
from crawler.fetching.reply import Reply
from crawler.fetching.tls import Tls
from pipelines.net.urls import split

_CONNECT_SECONDS = 10
# OpenSSL's codes for an issuer that is missing (2, 20, 21), has expired (10) or leads to an unknown root (19).
_CHAIN_FAULTS = (2, 10, 19, 20, 21)


class Client:
    """Request meta: `content_types` that a 2xx reply may have; `truncate`, to keep the start of a large body."""

    def __init__(
        self, settings: Settings, resolver: AbstractResolver, user_agent: str, on_connected: Callable[[], None]
    ) -> None:
        """`on_connected` is called between connecting and sending, and may raise to prevent that."""
        self._timeout, self._most_bytes = settings.getfloat("DOWNLOAD_TIMEOUT"), settings.getint("DOWNLOAD_MAXSIZE")
        self.tls = Tls(verify=settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"))
        given = settings.getdict("DEFAULT_REQUEST_HEADERS").items()
        usual = {name: str(value) for name, value in given if value is not None}
        self._session = aiohttp.ClientSession(
            connector=Connector(resolver, on_connected),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={**usual, "User-Agent": user_agent},
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            middlewares=[never_repeat],
        )

    async def fetch(self, request: Request) -> Response:
        meta = request.meta
        most_bytes = meta.get("download_maxsize", self._most_bytes)
        wanted = Wanted(most_bytes, meta.get("content_types"), meta.get("truncate", False))
        reply = Reply(most_bytes, wanted.check)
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
        return Response(request.url, head.status, headers, body, request=request)

    async def close(self) -> None:
        await self._session.close()

    async def _exchange(self, request: Request, reply: Reply) -> FetchError | None:
        """Why the reply was not read to its end, if it was not."""
        seconds = request.meta.get("download_timeout", self._timeout)
        headers = {str(name): value for name, value in request.headers.to_unicode_dict().items()}
        # Credentials for the proxy must not travel on to the site inside a tunnel.
        headers.pop("Proxy-Authorization", None)
        proxy = _proxy(request)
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
            raise NoAnswer(_connection_fault(error)) from error
        except TimeoutError:
            return BrokenReply(f"no complete reply in {seconds:g} s")
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
            raise BrokenReply(f"broken reply ({type(error).__name__})") from error
        finally:
            AWAITED.reset(awaited)


def _proxy(request: Request) -> URL | None:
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


def _connection_fault(error: aiohttp.ClientError) -> str:
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answered {error.status}"
    if not isinstance(error, aiohttp.ClientConnectorError):
        return f"no connection in {_CONNECT_SECONDS} s"
    if isinstance(error.os_error, ssl.SSLError):
        return f"TLS failed ({error.os_error.reason})"
    whom = " to the proxy" if isinstance(error, aiohttp.ClientProxyConnectionError) else ""
    return f"cannot connect{whom}" + (f" ({os.strerror(error.errno)})" if error.errno else "")
