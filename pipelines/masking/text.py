"""Finding personal data in a text or a URL, and replacing it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NamedTuple
from urllib.parse import quote

from pipelines.masking.emails import find_emails
from pipelines.masking.ip_addresses import find_ipv4, find_ipv6
from pipelines.masking.phones import find_phones
from pipelines.masking.view import View, replaced
from pipelines.text.content import Range

Kind = Literal["email", "phone", "ip"]
PLACEHOLDERS: dict[Kind, str] = {"email": "{EMAIL}", "phone": "{PHONE}", "ip": "{IP}"}
"""In Markdown, square brackets could make a link and angle brackets a tag."""

_PLACEHOLDER = re.compile(r"\{(?:EMAIL|PHONE|IP)\}")
_URL = re.compile(
    r"(?:(?P<scheme>(?:[a-zA-Z][a-zA-Z0-9+.-]*:)?//)(?P<login>[^/?#]*@)?(?P<host>[^/?#]*))?(?P<rest>.*)", re.S
)
# One match can be the context that gives away the next. The bound keeps the time linear.
_MOST_ROUNDS = 8


class Found(NamedTuple):
    start: int
    end: int
    kind: Kind


def mask_text(text: str, counts: Counter[Kind] | None = None) -> str:
    """Plain text or Markdown with placeholders. What they replaced is added to `counts`."""
    return _masked(text, find(text), counts, str)


def mask_url(url: str, counts: Counter[Kind] | None = None) -> str:
    """The host stays. A login goes whole, since `name@host` is an address and the rest is a password."""
    parts = _URL.fullmatch(url)
    assert parts
    if parts["login"] and counts is not None:
        counts["email"] += 1
    rest = _masked(parts["rest"], find(parts["rest"], url=True), counts, quote)
    return f"{parts['scheme'] or ''}{parts['host'] or ''}{rest}"


def find(text: str, *, url: bool = False) -> list[Found]:
    """In order, and with no overlaps."""
    view, found = View(text, url=url), list[Found]()
    view.hide([match.span() for match in _PLACEHOLDER.finditer(view.text)])
    finders: list[tuple[Kind, Callable[[str], Iterator[Range]]]] = [
        ("email", find_emails),
        ("ip", find_ipv6),
        ("ip", find_ipv4),
        ("phone", partial(find_phones, url=url)),
    ]
    for _ in range(_MOST_ROUNDS):
        known = len(found)
        for kind, finder in finders:
            if ranges := list(finder(view.text)):
                view.hide(ranges)
                found += [Found(view.original_place(start), view.original_place(end), kind) for start, end in ranges]
        if len(found) == known:
            break
    return sorted(found)


def _masked(text: str, found: list[Found], counts: Counter[Kind] | None, written: Callable[[str], str]) -> str:
    if counts is not None:
        counts.update(each.kind for each in found)
    return replaced(text, ((start, end, written(PLACEHOLDERS[kind])) for start, end, kind in found))
