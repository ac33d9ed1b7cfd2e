"""Web sites on loopback that keep a log, so that tests judge the crawler from the server's side."""

import asyncio
import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from urllib.parse import quote


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str | None = "text/html; charset=utf-8"
    wait: float = 0.0
    raw: object = None
    """A coroutine function that is given the connection, to misbehave with."""


@dataclass
class Hit:
    host: str
    path: str
    headers: dict
    start: float
    end: float = 0.0
    method: str = "GET"
    body: bytes = b""


def page(text, *links, title=None, head=""):
    anchors = " ".join(f'<a href="{link}">more</a>' for link in links)
    return f"<!doctype html><title>{title or text[:30]}</title>{head}<p>{text}</p>{anchors}"


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def in_turn(*replies):
    """Gives each reply once, and the last from then on."""
    left = list(replies)
    return lambda hit: left.pop(0) if len(left) > 1 else left[0]


class Site(dict):
    """Paths and their replies: text, a Reply, or a function from Hit to either. `*` answers any other path."""

    def __init__(self, web, host, scheme="http"):
        self.web, self.host, self.scheme = web, host, scheme

    def url(self, path="/"):
        return f"{self.scheme}://{self.host}:{self.web.port}{path}"

    @property
    def hits(self):
        return [hit for hit in self.web.hits if hit.host == self.host]

    @property
    def paths(self):
        return [hit.path for hit in self.hits]

    @property
    def pages(self):
        """The paths asked for, without the files that hold a site's rules."""
        return [path for path in self.paths if path not in ("/robots.txt", "/.well-known/tdmrep.json")]

    def rests(self):
        """The time between each reply and the next request; negative where two overlapped."""
        return [after.start - (before.end or after.start + 1) for before, after in pairwise(self.hits)]


class Web:
    def __init__(self, tls=None):
        self.sites, self.hits, self.port = {}, [], 0
        self._tls, self._servers = tls, {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.listen("127.0.0.1")

    def listen(self, address):
        if address not in self._servers:
            starting = asyncio.start_server(self._serve, address, self.port, ssl=self._tls, backlog=1024)
            self._servers[address] = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
            self.port = self._servers[address].sockets[0].getsockname()[1]

    def site(self, name, pages=None):
        """`name.localhost`, or a name with a dot as it is."""
        host = name if "." in name else f"{name}.localhost"
        if host.startswith("127."):
            self.listen(host)
        site = self.sites.setdefault(host, Site(self, host, "https" if self._tls else "http"))
        site.update(pages or {})
        return site

    def directory(self, tree, name="directory"):
        """A directory site from `{"Arts/Music": [url, ...]}`; `""` is its front page."""
        site = self.site(name)
        filed = {tuple(filter(None, path.split("/"))): urls for path, urls in tree.items()}
        nodes = sorted({path[:end] for path in filed for end in range(len(path) + 1)})

        def link(node):
            return f'<a href="/{"".join(quote(each) + "/" for each in node)}">{node[-1] if node else "Top"}</a>'

        for node in nodes:
            title = node[-1] if node else "Directory"
            crumbs = " &gt; ".join(link(node[:end]) for end in range(len(node)))
            children = "".join(f"<li>{link(child)}" for child in nodes if child and child[:-1] == node)
            listings = "".join(
                f'<li><a href="{url}">Site number {number}</a> - A site that the editors like.'
                for number, url in enumerate(filed.get(node, ()))
            )
            site["/" + "".join(quote(each) + "/" for each in node)] = (
                f"<title>{title}</title><p>{crumbs}<h1>{title}</h1><ul>{children}</ul><ul>{listings}</ul>"
            )
        return site

    def repeats(self):
        """How many requests were for a URL that had been asked for before."""
        return sum(count - 1 for count in Counter((hit.host, hit.path) for hit in self.hits).values())

    def close(self):
        async def stop():
            for server in self._servers.values():
                server.close()
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _serve(self, reader, writer):
        try:
            while await self._answer(reader, writer):
                pass
        except (asyncio.IncompleteReadError, asyncio.CancelledError, OSError):
            pass
        finally:
            writer.close()

    async def _answer(self, reader, writer):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        hit = Hit(headers.get("host", "").rsplit(":", 1)[0], first.split(" ")[1], headers, time.monotonic())
        self.hits.append(hit)
        hit.method, hit.body = first.split(" ")[0], await reader.readexactly(int(headers.get("content-length", 0)))
        site = self.sites.get(hit.host, {})
        anything = None if hit.path in ("/robots.txt", "/.well-known/tdmrep.json") else site.get("*")
        reply = site.get(hit.path, anything) or Reply("Not found", 404)
        reply = reply(hit) if callable(reply) else reply
        if not isinstance(reply, Reply):
            reply = Reply(reply, type="text/plain") if hit.path == "/robots.txt" else Reply(reply)
        await asyncio.sleep(reply.wait)
        hit.end = time.monotonic()
        if reply.raw:
            await reply.raw(writer)
            return False
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        head = {"Content-Type": reply.type, "Content-Length": len(body), **reply.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in head.items() if value is not None)
        writer.write(f"HTTP/1.1 {reply.status} -\r\n{lines}\r\n".encode("latin-1") + body)
        await writer.drain()
        return True
