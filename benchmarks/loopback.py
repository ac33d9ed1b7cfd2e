"""A cheap web server for the crawl benchmarks: ready-made replies, loopback addresses only, and a log."""

import asyncio
import resource
import socket
import threading
import time
from dataclasses import dataclass
from http import HTTPStatus
from ipaddress import IPv4Address
from typing import Self, cast

HOME = "127.0.0.1"
"""Also where every `*.localhost` name leads."""
ANY = "*"
"""As a host or a path, stands for those that have nothing of their own."""
_RULES_FILES = ("/robots.txt", "/.well-known/tdmrep.json")


def reply(body: str, kind: str = "text/html", status: HTTPStatus = HTTPStatus.OK) -> bytes:
    data = body.encode(errors="replace")
    head = f"HTTP/1.1 {status.value} {status.phrase}\r\nContent-Type: {kind}; charset=utf-8\r\n"
    return f"{head}Content-Length: {len(data)}\r\n\r\n".encode() + data


_ROBOTS = reply("User-agent: *\nDisallow: /private/\n", "text/plain")
_MISSING = reply("Not found", "text/plain", HTTPStatus.NOT_FOUND)
_UNCHANGED = b"HTTP/1.1 304 Not Modified\r\n\r\n"


@dataclass(slots=True)
class Hit:
    host: str
    path: str
    is_page: bool
    start: float
    end: float = 0.0
    """When the reply left; 0 if it never did."""


class Server:
    """Add the sites, then enter it. It runs in a thread, since a benchmark only waits for its child."""

    def __init__(self, latency: float = 0.0) -> None:
        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 2**20) if most > 0 else 10_240, most))
        self.latency = latency
        self.sites: dict[str, dict[str, bytes]] = {HOME: {}}
        self.hanging: set[str] = set()
        self.validates = False
        """Whether pages have an ETag, and a request that has one too is answered with 304."""
        self.hits: list[Hit] = []
        self.connections: set[asyncio.Transport] = set()
        self._sockets = [socket.create_server((HOME, 0), backlog=1024)]
        self.port: int = self._sockets[0].getsockname()[1]
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def new_host(self) -> str:
        """One socket each: a single one for them all would have to listen beyond loopback."""
        host = str(IPv4Address("127.1.0.0") + len(self._sockets))
        self._sockets.append(socket.create_server((host, self.port)))
        self.sites[host] = {}
        return host

    def url(self, host: str = HOME, path: str = "/") -> str:
        return f"http://{host}:{self.port}{path}"

    def pages_served(self) -> list[Hit]:
        """The first answer for each page of a listed site, in order of time."""
        first = {(hit.host, hit.path): hit for hit in reversed(self.hits) if hit.is_page and hit.end}
        return sorted((hit for hit in first.values() if hit.host != HOME), key=lambda hit: hit.end)

    def __enter__(self) -> Self:
        async def listen() -> list[asyncio.Server]:
            return [await self._loop.create_server(lambda: _Connection(self), sock=each) for each in self._sockets]

        self._listeners = self._loop.run_until_complete(listen())
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        for each in (*self._listeners, *self.connections):
            each.close()
        self._loop.run_until_complete(asyncio.sleep(0))
        self._loop.close()


class _Connection(asyncio.Protocol):
    def __init__(self, server: Server) -> None:
        self._server, self._received = server, b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._server.connections.add(self._transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._server.connections.discard(self._transport)

    def data_received(self, data: bytes) -> None:
        *heads, self._received = (self._received + data).split(b"\r\n\r\n")
        for head in heads:
            self._answer(head.decode("latin-1"))

    def _answer(self, head: str) -> None:
        server, path = self._server, head.partition(" ")[2].partition(" ")[0]
        host = head.lower().partition("\r\nhost: ")[2].partition(":")[0]
        site = server.sites.get(host, server.sites.get(ANY, {}))
        page = None if path in _RULES_FILES else site.get(path) or site.get(ANY)
        hit = Hit(host, path, page is not None, time.monotonic())
        server.hits.append(hit)
        if host in server.hanging:
            return
        if page and server.validates:
            is_conditional = "\r\nif-none-match:" in head.lower()
            page = _UNCHANGED if is_conditional else page.replace(b"\r\n", b'\r\nETag: "1"\r\n', 1)
        data = page or (_ROBOTS if path == "/robots.txt" else _MISSING)
        if server.latency:
            asyncio.get_running_loop().call_later(server.latency, self._send, hit, data)
        else:
            self._send(hit, data)

    def _send(self, hit: Hit, data: bytes) -> None:
        if not self._transport.is_closing():
            hit.end = time.monotonic()
            self._transport.write(data)
