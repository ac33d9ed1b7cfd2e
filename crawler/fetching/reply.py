"""Reading one reply from a connection that aiohttp has made. Its own parser refuses much that browsers open."""

import asyncio
from collections.abc import Callable

from crawler.fetching.failures import BrokenReply, FetchError
from crawler.fetching.framing import Framing
from crawler.fetching.head import Head

_UNWANTED_BODY_BYTES, _UNWANTED_BODY_SECONDS = 16 * 1024, 0.5
_QUIET_SECONDS = 2.0
_REUSE, _CLOSE = b"HTTP/1.1 204 -\r\n\r\n", b"HTTP/1.1 204 -\r\nConnection: close\r\n\r\n"


class Reply(asyncio.Protocol):
    """Takes the place of the connection's protocol, which hears only that the reply has ended.

    Reading stops once the body is over `most_bytes`, or if `check` raises FetchError at the head of a 2xx reply.
    """

    def __init__(self, most_bytes: int, check: Callable[[Head], None], *, keeps_errors: bool, is_to_head: bool) -> None:
        self._keeps_errors, self._is_to_head = keeps_errors, is_to_head
        self.framing = Framing()
        self.fault: FetchError | None = None
        """Why the reply was not read to its end."""
        self.is_on_used_connection = False
        self._most_bytes, self._check = most_bytes, check
        self._has_ended = False
        self._timer: asyncio.TimerHandle | None = None

    def read_from(self, transport: asyncio.Transport, owner: asyncio.Protocol, *, may_lack_head: bool) -> None:
        self._transport, self._owner = transport, owner
        self.framing = Framing(may_lack_head=may_lack_head, has_no_body=self._is_to_head)
        transport.set_protocol(self)

    def data_received(self, data: bytes) -> None:
        if self._has_ended:
            # It would be taken for the start of the next reply.
            self._transport.close()
            return
        framing, had_head = self.framing, self.framing.head is not None
        framing.unread += data
        try:
            is_whole = next(framing.steps, True)
            if (head := framing.head) is None:
                return
            if head.holds_page and not had_head and not self._is_to_head:
                self._check(head)
        except FetchError as fault:
            self._end(fault)
            return
        wants_body = head.holds_page or self._keeps_errors
        if is_whole:
            self._end(reuse=head.keep_alive and not framing.unread)
        elif len(framing.body) > (self._most_bytes if wants_body else _UNWANTED_BODY_BYTES):
            self._end()
        elif not wants_body:
            # A short error page is read only to keep the connection usable.
            if not had_head:
                self._end_in(_UNWANTED_BODY_SECONDS)
        elif framing.ends_at_close and head.length is not None:
            # A server that thinks it has given the right length will not close.
            self._end_in(_QUIET_SECONDS)

    def connection_lost(self, exc: Exception | None) -> None:
        if self.framing.head is None:
            self._end(BrokenReply("the connection closed before a reply"))
        else:
            is_whole = self.framing.ends_at_close and not exc
            self._end(None if is_whole else BrokenReply("the reply was cut off"))
        self._owner.connection_lost(exc)

    def pause_writing(self) -> None:
        self._owner.pause_writing()

    def resume_writing(self) -> None:
        self._owner.resume_writing()

    def _end_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._end)

    def _end(self, fault: FetchError | None = None, *, reuse: bool = False) -> None:
        if self._timer:
            self._timer.cancel()
        if not self._has_ended:
            self._has_ended, self.fault = True, fault
            self._owner.data_received(_REUSE if reuse else _CLOSE)
