"""One HTTP exchange, within its limits of time, size and type."""

import asyncio
import base64
import os
import ssl
from collections.abc import Callable, Collection
from contextlib import suppress

import aiohttp
from aiohttp.abc import AbstractResolver
from scrapy import Request
from scrapy.http import Headers, Response
from scrapy.settings import Settings
from yarl import URL

from crawler.fetching.failures import BrokenReply, NoAnswer, Unsuitable

_CONNECT_SECONDS = 10
# Long enough to span the usual rest, short enough not to sit on a small server's few connections.
_KEEP_ALIVE_SECONDS = 3
_MOST_HEADER_BYTES = 32 * 1024
_UNWANTED_BODY_BYTES, _UNWANTED_BODY_SECONDS = 16 * 1024, 0.5
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Client:
    """Request meta: `content_types` that a 2xx reply may have; `truncate`, to keep the start of a large body."""

    def __init__(
        self, settings: Settings, resolver: AbstractResolver, user_agent: str, on_connected: Callable[[], None]
    ) -> None:
        """`on_connected` is called between connecting and sending, and may raise to prevent that."""

        async def connected(*_: object) -> None:
            on_connected()

        (trace := aiohttp.TraceConfig()).on_connection_create_end.append(connected)
        self._timeout, self._most_bytes = settings.getfloat("DOWNLOAD_TIMEOUT"), settings.getint("DOWNLOAD_MAXSIZE")
        given = settings.getdict("DEFAULT_REQUEST_HEADERS").items()
        usual = {name: str(value) for name, value in given if value is not None}
        connector = aiohttp.TCPConnector(
            resolver=resolver,
            use_dns_cache=False,
            limit=0,
            keepalive_timeout=_KEEP_ALIVE_SECONDS,
            ssl=settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
        )
        self._session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={**usual, "User-Agent": user_agent},
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            middlewares=[_never_repeat],
            trace_configs=[trace],
            max_line_size=_MOST_HEADER_BYTES,
            max_field_size=_MOST_HEADER_BYTES,
        )

    async def fetch(self, request: Request) -> Response:
        seconds = request.meta.get("download_timeout", self._timeout)
        headers = {str(name): value for name, value in request.headers.to_unicode_dict().items()}
        # Credentials for the proxy must not travel on to the site inside a tunnel.
        headers.pop("Proxy-Authorization", None)
        try:
            async with (
                asyncio.timeout(seconds),
                self._session.request(
                    request.method,
                    URL(request.url, encoded=True),
                    headers=headers,
                    data=request.body or None,
                    allow_redirects=False,
                    proxy=_proxy(request),
                ) as reply,
            ):
                # The status and headers of a refusal count, whatever becomes of its body.
                body = await (self._body(reply, request) if 200 <= reply.status < 300 else _discard_body(reply))
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError) as error:
            raise NoAnswer(_connection_fault(error)) from error
        except TimeoutError as error:
            raise BrokenReply(f"no complete reply in {seconds:g} s") from error
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
            raise BrokenReply(f"broken reply ({type(error).__name__})") from error
        return Response(request.url, reply.status, _headers(reply), body, request=request)

    async def close(self) -> None:
        await self._session.close()

    async def _body(self, reply: aiohttp.ClientResponse, request: Request) -> bytes:
        most, truncate = request.meta.get("download_maxsize", self._most_bytes), request.meta.get("truncate", False)
        _check_type(reply, request.meta.get("content_types"))
        too_large = Unsuitable(f"larger than {most} bytes (DOWNLOAD_MAXSIZE)")
        if not truncate and (reply.content_length or 0) > most:
            raise too_large
        body = bytearray()
        # aiohttp inflates only as much as is read, so this bounds the inflated size too.
        while len(body) <= most and (chunk := await reply.content.readany()):
            body += chunk
        if len(body) > most and not truncate:
            raise too_large
        if request.meta.get("content_types") and not truncate and _is_binary(reply, body):
            raise Unsuitable("it is not text")
        return bytes(body[:most])


async def _never_repeat(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp would send the request again at once on these errors, past the gate."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise BrokenReply("the connection closed before a reply") from error


async def _discard_body(reply: aiohttp.ClientResponse) -> bytes:
    """Reading a short error page keeps the connection usable."""
    with suppress(aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, asyncio.IncompleteReadError):
        await asyncio.wait_for(reply.content.readexactly(_UNWANTED_BODY_BYTES), _UNWANTED_BODY_SECONDS)
    return b""


def _proxy(request: Request) -> URL | None:
    """Scrapy's middleware moves the credentials to a header; aiohttp takes them in the address."""
    if not (proxy := request.meta.get("proxy")):
        return None
    if not (header := request.headers.get("Proxy-Authorization")):
        return URL(proxy)
    user, _, password = base64.b64decode(header.split()[-1]).decode("latin-1").partition(":")
    return URL(proxy).with_user(user).with_password(password)


def _check_type(reply: aiohttp.ClientResponse, wanted: Collection[str] | None) -> None:
    given = reply.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    if wanted and given and given not in wanted:
        raise Unsuitable(f"its type is {given[:60]!a} (SHIWAKE_CONTENT_TYPES)")


def _is_binary(reply: aiohttp.ClientResponse, body: bytearray) -> bool:
    """Servers give files of an unknown kind no type, or text/plain."""
    return "html" not in reply.content_type and b"\0" in body[:1024] and not body.startswith(_UTF16_MARKS)


def _headers(reply: aiohttp.ClientResponse) -> Headers:
    """Without those that describe the transfer, since the body is already decoded."""
    headers = Headers()
    for name, value in reply.raw_headers:
        if name.lower() not in (b"content-encoding", b"content-length", b"transfer-encoding"):
            headers.appendlist(name, value)
    return headers


def _connection_fault(error: aiohttp.ClientError) -> str:
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answered {error.status}"
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return f"its certificate is not valid ({getattr(error.certificate_error, 'verify_message', 'unknown')})"
    if not isinstance(error, aiohttp.ClientConnectorError):
        return f"no connection in {_CONNECT_SECONDS} s"
    if isinstance(error.os_error, ssl.SSLError):
        return f"TLS failed ({error.os_error.reason})"
    whom = " to the proxy" if isinstance(error, aiohttp.ClientProxyConnectionError) else ""
    return f"cannot connect{whom}" + (f" ({os.strerror(error.errno)})" if error.errno else "")
