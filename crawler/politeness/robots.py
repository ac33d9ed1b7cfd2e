"""What a robots.txt file means for shiwake (RFC 9309)."""

import re

from protego import Protego

from crawler.politeness.robots_groups import Record, our_records
from pipelines.net.pace import LONGEST_WAIT

DISALLOWED = "robots.txt disallows it"
MOST_BYTES = 512 * 1024

_NOT_ASCII = re.compile(rb"[^\t\r\n\x20-\x7e]")
_BOM = re.compile(rb"^\xef(?:\xbb\xbf?)?")
_MOST_DELAYS = 20


def robots_text(body: bytes) -> str:
    """Rules are compared as octets, so escaping needs no guess at the encoding, and no comment breaks a line."""
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):
        body = body.decode("utf-16", "replace").encode()
    if len(body) >= MOST_BYTES:
        # A rule that was cut short would mean something else.
        body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]
    return _NOT_ASCII.sub(lambda byte: b"%%%02X" % byte[0][0], _BOM.sub(b"", body)).decode("ascii")


class Rules:
    def __init__(self, text: str) -> None:
        records = our_records(text)
        self._parsed = _parse(*records)
        delays = [each for each in records if each.field in ("crawl-delay", "request-rate")]
        self.delay = min(max(map(_delay, delays[:_MOST_DELAYS]), default=0), LONGEST_WAIT)
        """The longest that any line asks for, in seconds."""

    def allows(self, url: str) -> bool:
        return self._parsed.can_fetch(url, "*")


def deciding_line(text: str, url: str) -> str:
    """The Disallow line that forbids the URL: of those that would alone, the longest."""
    matching = [each for each in our_records(text) if not _parse(each).can_fetch(url, "*")]
    if not (rule := max(matching, key=lambda each: len(each.value), default=None)):
        return ""
    return f"line {rule.line + 1}, {text.splitlines()[rule.line].partition('#')[0].strip()}"


def _parse(*records: Record) -> Protego:
    return Protego.parse("\n".join(["User-agent: *", *(f"{each.field}: {each.value}" for each in records)]))


def _delay(record: Record) -> float:
    parsed = _parse(record)
    rate = parsed.request_rate("*")
    return rate.seconds / rate.requests if rate else parsed.crawl_delay("*") or 0
