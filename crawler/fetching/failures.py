"""The ways in which a fetch gives no response. Each message is fit to record as a reason.

Each is also the error that Scrapy would raise, so that errbacks and RETRY_EXCEPTIONS work as they do there.
"""

from scrapy import exceptions


class FetchError(Exception):
    pass


class NoAnswer(FetchError, exceptions.DownloadFailedError):
    """No connection could be made. That says nothing about the URL."""


class UnknownHost(NoAnswer, exceptions.CannotResolveHostError):
    pass


class ConnectionRefused(NoAnswer, exceptions.DownloadConnectionRefusedError):
    pass


class ConnectionTimedOut(NoAnswer, exceptions.DownloadTimeoutError):
    pass


class BadChain(NoAnswer):
    """The host's certificates, here as DER, do not lead to a trusted root. Others might."""

    def __init__(self, reason: str, chain: list[bytes]) -> None:
        super().__init__(reason)
        self.chain = chain


class BrokenReply(FetchError, exceptions.DownloadFailedError):
    """The host was reached, but its reply was cut short, malformed or too slow."""


class ReplyTimedOut(BrokenReply, exceptions.DownloadTimeoutError):
    pass


class StaleConnection(BrokenReply):
    """A kept-alive connection was closed, or still held the end of the last reply. That says nothing about the URL."""


class Unsuitable(FetchError, exceptions.DownloadCancelledError):
    """The reply is too large or of a type that is not wanted."""


class NotNow(FetchError):
    """Nothing was sent: the host is resting for long, or the crawl is stopping."""

    def __init__(self, reason: str, until: float = 0.0) -> None:
        super().__init__(reason)
        self.until = until


class OutOfBounds(FetchError, exceptions.IgnoreRequest):
    """Nothing was sent: the crawl may not go to this address."""


class HostBlocked(OutOfBounds):
    """The host is on the block list."""


class Disallowed(FetchError, exceptions.IgnoreRequest):
    """Nothing was sent: robots.txt forbids it."""


class MiningRefused(FetchError, exceptions.IgnoreRequest):
    """The site or the page opts out of text mining."""
