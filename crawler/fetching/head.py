"""A reply's status line and headers, read as leniently as Chromium reads them."""

import re
from typing import NamedTuple

from crawler.fetching.failures import BrokenReply

# A few stray bytes, such as a byte-order mark or the last reply's line end, may come first.
START = re.compile(rb".{0,4}?HTTP(?:/(\d(?:\.\d)?))?[^ \t\r\n]*[ \t]*(\d{3})?", re.I | re.S)
END = re.compile(rb"\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_FIELD = re.compile(rb"[\r\n]([\w!#$%&'*+.^`|~-]+)[ \t]*:([^\r\n]*)")
_MEDIA_TYPE = re.compile(rb"(?:^|,)\s*([\w.+-]+/[\w.+-]+)")
_NO_TYPE = (b"unknown/unknown", b"application/unknown")
_TRANSFER = (b"content-length", b"transfer-encoding", b"content-encoding")
Pairs = tuple[tuple[str, str], ...]


class Head(NamedTuple):
    status: int
    fields: list[tuple[bytes, bytes]]
    """Without those that describe the transfer, and with one Content-Type at most."""
    media_type: str = ""
    codings: tuple[str, ...] = ()
    length: int | None = None
    chunked: bool = False
    keep_alive: bool = False

    @property
    def holds_page(self) -> bool:
        return 200 <= self.status < 300


def parse_head(data: bytes) -> Head:
    """Lines that are not headers are skipped."""
    if not (line := START.match(data)):
        raise BrokenReply("the reply is not HTTP")
    status, is_current = int(line[2] or 200), (line[1] or b"") >= b"1.1"
    lines = data[line.end() :].replace(b"\0", b" ")
    fields, types = [], []
    listed: dict[bytes, list[bytes]] = {name: [] for name in (*_TRANSFER, b"connection")}
    for name, value in _FIELD.findall(_FOLD.sub(b" ", lines) if b"\n " in lines or b"\n\t" in lines else lines):
        if (known := name.lower()) in listed:
            listed[known] += (each.strip() for each in value.lower().split(b","))
        if known == b"content-type":
            types.append(value.strip())
        elif known not in _TRANSFER:
            fields.append((name, value.strip()))
    lengths, transfer, codings, connection = listed.values()
    media_type, content_type = _content_type(types)
    if content_type:
        fields.append((b"Content-Type", content_type))
    has_body = status >= 200 and status not in (204, 205, 304)
    chunked = has_body and is_current and b"chunked" in transfer
    # A server that announces a body where there can be none may yet send it.
    may_trail = not has_body and bool(transfer or set(lengths) - {b"0"})
    return Head(
        status,
        fields,
        media_type.decode(),
        tuple(each.decode("latin-1") for each in codings),
        length=None if chunked else _length(lengths) if has_body else 0,
        chunked=chunked,
        keep_alive=not may_trail and b"close" not in connection and (is_current or b"keep-alive" in connection),
    )


def _length(given: list[bytes]) -> int | None:
    numbers = {int(each) for each in given if each.isdigit() and len(each) < 20}
    if len(numbers) > 1:
        raise BrokenReply("the reply gives two different lengths")
    return numbers.pop() if numbers else None


def _content_type(given: list[bytes]) -> tuple[bytes, bytes]:
    """The last type that is one, and the header to keep. A type that is repeated keeps its charset."""
    media_type, kept = b"", given[-1] if given else b""
    for value in given:
        if found := [each for each in _MEDIA_TYPE.findall(value.lower()) if each not in _NO_TYPE]:
            if found[-1] != media_type or b"charset" in value.lower():
                kept = value
            media_type = found[-1]
    return media_type, kept


def renewed_headers(stored: Pairs, of_304: Pairs) -> Pairs:
    """A stored response's headers, updated by those of a 304, which says nothing of the body's type."""
    renewed = [(name, value) for name, value in of_304 if name.lower() != "content-type"]
    names = {name.lower() for name, _ in renewed}
    return (*(pair for pair in stored if pair[0].lower() not in names), *renewed)
