"""What a robots.txt file means for shiwake (RFC 9309)."""

import re

from protego import Protego

from crawler.manners.pace import LONGEST_WAIT

PRODUCT = "shiwake"
MOST_BYTES = 512 * 1024

_NOT_ASCII = re.compile(rb"[^\t\r\n\x20-\x7e]")
_BOM = re.compile(rb"^\xef(?:\xbb\xbf?)?")


def robots_text(body: bytes) -> str:
    """Rules are compared as octets, so escaping needs no guess at the encoding, and no comment breaks a line."""
    if len(body) >= MOST_BYTES:
        # A rule that was cut short would mean something else.
        body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]
    return _NOT_ASCII.sub(lambda byte: b"%%%02X" % byte[0][0], _BOM.sub(b"", body)).decode("ascii")


class Rules:
    def __init__(self, text: str) -> None:
        self._parsed = Protego.parse(text)

    def allows(self, url: str) -> bool:
        return self._parsed.can_fetch(url, PRODUCT)

    @property
    def delay(self) -> float:
        rate = self._parsed.request_rate(PRODUCT)
        per_request = rate.seconds / rate.requests if rate and rate.requests > 0 else 0
        asked = [self._parsed.crawl_delay(PRODUCT) or 0, per_request]
        return min(max([0, *(seconds for seconds in asked if seconds > 0)]), LONGEST_WAIT)
