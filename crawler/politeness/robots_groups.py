"""Which lines of a robots.txt are meant for shiwake.

Protego would take a group for `shi` as ours, end a group at any unknown line, and drop the lines that it does not know.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pipelines.net.opt_outs import PRODUCT

# Each with its common misspellings.
_FIELDS = {
    "user-agent": "user[- ]?agent",
    "allow": "allow",
    "disallow": "diss?all?ow|diasllow|disallaw",
    "content-signal": "content[- ]signals?",
    "content-usage": "content[- ]usage",
    "crawl-delay": "crawl[- ]delay",
    "request-rate": "request[- ]rate",
    "license": "licen[cs]e",
    "sitemap": "site-?maps?",
}
_NAMES = list(_FIELDS)
_FIELD = re.compile(rf"(?:{'|'.join(f'({each})' for each in _FIELDS.values())})(?:\s*:|\s|$)", re.I)
_SIGNALS = ("content-signal", "content-usage")
# Only a rule ends the list of a group's agents (RFC 9309, 2.2.4).
_RULES = ("allow", "disallow", *_SIGNALS)


class Record(NamedTuple):
    line: int
    field: str
    value: str


def records(text: str) -> Iterator[Record]:
    for number, line in enumerate(text.splitlines()):
        if found := _FIELD.match(said := line.partition("#")[0].strip()):
            yield Record(number, _NAMES[(found.lastindex or 1) - 1], said[found.end() :].strip())


def our_records(text: str) -> list[Record]:
    """Those of the groups that name shiwake or, if none does, of those for `*`."""
    for_all: list[Record] = []
    by_agent: dict[str, list[Record]] = {}
    agents: set[str] | None = None
    has_rules = False
    for record in records(text):
        if record.field == "user-agent":
            named = {re.split(r"[^\w*-]", name.strip())[0] for name in record.value.lower().split(",")}
            agents = (set() if has_rules or agents is None else agents) | (named & {PRODUCT, "*"})
            has_rules = False
            for agent in agents:
                by_agent.setdefault(agent, [])
        elif agents is None:
            if record.field in (*_SIGNALS, "license"):
                for_all.append(record)
        else:
            has_rules |= record.field in _RULES
            for agent in agents:
                by_agent[agent].append(record)
    return for_all + by_agent.get(PRODUCT, by_agent.get("*", []))
