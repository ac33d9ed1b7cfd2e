"""What a robots.txt file means for shiwake (RFC 9309)."""

import re

from protego import Protego

from crawler.manners.pace import LONGEST_WAIT
from pipelines.opt_outs import PRODUCT

DISALLOWED = "robots.txt disallows it"
MOST_BYTES = 512 * 1024

_NOT_ASCII = re.compile(rb"[^\t\r\n\x20-\x7e]")
_AGENT = re.compile(r"(?<![^\r\n])[ \t]*user[- ]?agent[ \t]*:([^\r\n#]*)", re.I)
_RULE = re.compile(r"\s*(?:dis)?allow", re.I)
_BOM = re.compile(rb"^\xef(?:\xbb\xbf?)?")


def robots_text(body: bytes) -> str:
    """Rules are compared as octets, so escaping needs no guess at the encoding, and no comment breaks a line."""
    if len(body) >= MOST_BYTES:
        # A rule that was cut short would mean something else.
        body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]
    return _NOT_ASCII.sub(lambda byte: b"%%%02X" % byte[0][0], _BOM.sub(b"", body)).decode("ascii")


def _exact_agent(line: re.Match[str]) -> str:
    """Protego would take a group for `shi` as ours; the standard matches the whole product token."""
    names = [re.split(r"[^\w*-]", name.strip())[0] for name in line[1].lower().split(",")]
    return f"User-agent: {next((name for name in (PRODUCT, '*') if name in names), 'another')}"


class Rules:
    def __init__(self, text: str) -> None:
        self._parsed = Protego.parse(_AGENT.sub(_exact_agent, text))

    def allows(self, url: str) -> bool:
        return self._parsed.can_fetch(url, PRODUCT)

    @property
    def delay(self) -> float:
        rate = self._parsed.request_rate(PRODUCT)
        per_request = rate.seconds / rate.requests if rate and rate.requests > 0 else 0
        asked = [self._parsed.crawl_delay(PRODUCT) or 0, per_request]
        return min(max([0, *(seconds for seconds in asked if seconds > 0)]), LONGEST_WAIT)


def deciding_line(text: str, url: str) -> str:
    """The Disallow line that forbids the URL: of those that would alone, the longest."""
    lines = text.splitlines()
    without_rules = ["Disallow:" if _RULE.match(line) else line for line in lines]
    matching = [
        n for n, line in enumerate(lines) if _RULE.match(line) and not Rules(f"User-agent: *\n{line}").allows(url)
    ]
    for number in sorted(matching, key=lambda number: -len(lines[number].partition("#")[0].strip())):
        if not Rules("\n".join([*without_rules[:number], lines[number], *without_rules[number + 1 :]])).allows(url):
            return f"line {number + 1}, {lines[number].partition('#')[0].strip()}"
    return ""
