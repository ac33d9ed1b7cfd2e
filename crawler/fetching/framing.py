"""Where a reply's head and body begin and end, in the bytes that a server sends."""

import re
from collections.abc import Generator

from crawler.fetching.failures import BrokenReply
from crawler.fetching.head import END, START, Head, parse_head

_MOST_HEAD_BYTES, _MOST_LINE_BYTES = 256 * 1024, 16 * 1024
_CHUNK_SIZE = re.compile(rb"\s*([0-9a-f]{1,16})\s*(?:;.*)?", re.I | re.S)
_PAGE_END = re.compile(rb"</html\s*>\s*\Z", re.I)

Steps = Generator[None, None, None]


def ends_page(body: bytes | bytearray) -> bool:
    return bool(_PAGE_END.search(body[-200:]))


class Framing:
    """Add bytes to `unread`, then advance `steps`, which yields for more, stops at the end or raises BrokenReply."""

    def __init__(self, *, may_lack_head: bool = False, has_no_body: bool = False) -> None:
        self.unread, self.body = bytearray(), bytearray()
        self.head: Head | None = None
        self.ends_at_close = False
        self.steps = self._reply(may_lack_head, has_no_body)

    def _reply(self, may_lack_head: bool, has_no_body: bool) -> Steps:
        while len(self.unread) < 8:
            yield
        # HTTP/0.9 has only a body.
        head = self.head = (
            Head(200, []) if may_lack_head and not START.match(self.unread) else (yield from self._head())
        )
        if has_no_body:
            return
        if head.chunked:
            yield from self._chunks()
            return
        if head.length is not None:
            yield from self._body(head.length)
            # Stray bytes would spoil these streams, whereas gzip's decoder ignores them.
            if "br" in head.codings or "zstd" in head.codings or not self._goes_on():
                return
        self.ends_at_close = True
        while True:
            self.body += self._take(len(self.unread))
            yield

    def _head(self) -> Generator[None, None, Head]:
        """The first that is not an interim one, such as 103 Early Hints."""
        room, searched = _MOST_HEAD_BYTES, 4
        while True:
            if len(self.unread) >= 8 and not START.match(self.unread):
                raise BrokenReply("the reply is not HTTP")
            if end := END.search(self.unread, searched, room):
                room, searched = room - end.end(), 4
                if (head := parse_head(self._take(end.end()))).status >= 200:
                    return head
            elif len(self.unread) >= room:
                raise BrokenReply(f"its headers are larger than {_MOST_HEAD_BYTES} bytes")
            else:
                searched = max(searched, len(self.unread) - 2)
                yield

    def _chunks(self) -> Steps:
        while size := _CHUNK_SIZE.fullmatch((yield from self._line())):
            if not (length := int(size[1], 16)):
                # Trailers are not waited for. Leaving a byte unread keeps the connection from being used again.
                self.unread[:] = b"" if bytes(self.unread) in (b"\r\n", b"\n") else b"\n"
                return
            yield from self._body(length)
            if (yield from self._line()).strip():
                break
        raise BrokenReply("the reply has a malformed chunk")

    def _line(self) -> Generator[None, None, bytes]:
        while (end := self.unread.find(b"\n", 0, _MOST_LINE_BYTES)) < 0:
            if len(self.unread) >= _MOST_LINE_BYTES:
                raise BrokenReply("the reply has a malformed chunk")
            yield
        return self._take(end + 1)

    def _body(self, length: int) -> Steps:
        while True:
            self.body += (data := self._take(length))
            if not (length := length - len(data)):
                return
            yield

    def _goes_on(self) -> bool:
        """Whether the length was too small, as where a script has counted characters and not bytes."""
        return bool(self.unread.strip(b"\0\t\r\n ")) and not START.match(self.unread) and not ends_page(self.body)

    def _take(self, most: int) -> bytes:
        data = bytes(self.unread[:most])
        del self.unread[:most]
        return data
