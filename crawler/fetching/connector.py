"""aiohttp's connections, proxies and pool, with each reply left to a reader of our own."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver
from aiohttp.connector import Connection

from crawler.fetching.failures import BrokenReply
from crawler.fetching.reply import Reply

# Long enough to span the usual rest, short enough not to sit on a small server's few connections.
_KEEP_ALIVE_SECONDS = 3

AWAITED: ContextVar[Reply] = ContextVar("awaited")
"""The reply to the request being sent."""


class Connector(aiohttp.TCPConnector):
    def __init__(
        self, resolver: AbstractResolver, on_connected: Callable[[], None], bind_to: tuple[str, int] | None
    ) -> None:
        super().__init__(
            resolver=resolver, use_dns_cache=False, limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS, local_addr=bind_to
        )
        self._on_connected = on_connected

    async def connect(self, req: aiohttp.ClientRequest, *arguments: Any, **options: Any) -> Connection:
        connection = await super().connect(req, *arguments, **options)
        try:
            self._on_connected()
            if not (transport := connection.transport) or (owner := connection.protocol) is None:
                raise BrokenReply("the connection closed before a reply")
            # Elsewhere a browser takes a reply with no head for another protocol, or for the rest of the last reply.
            reply = AWAITED.get()
            reply.is_on_used_connection = transport.get_protocol() is not owner
            reply.read_from(transport, owner, may_lack_head=req.url.port == 80 and not reply.is_on_used_connection)
            # Some servers answer before they are asked, and aiohttp has no public way to hand those bytes over.
            early, owner._tail = owner._tail, b""
            if early:
                reply.data_received(early)
        except BaseException:
            connection.close()
            raise
        return connection


async def never_repeat(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp would send the request again at once on these errors, past the gate."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise BrokenReply("the connection closed before a reply") from error
