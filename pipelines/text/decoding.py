"""Bytes to text as a browser does it: byte-order mark, header, <meta>, then the bytes themselves."""

import re

import turbohtml
import turbohtml.detect  # Registers the whatwg-* codecs, which decode as the parser does.

_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w.:-]+)""", re.I | re.ASCII)


def parse_html(body: bytes, content_type: str) -> turbohtml.Document:
    return turbohtml.parse(body, encoding=_charset(content_type), detect_encoding=True, positions=False)


def encoding_of(body: bytes, content_type: str) -> str:
    """The WHATWG name of the encoding that `body` is read in."""
    # Only a byte-order mark outranks the header, so the rest of the body need not be looked at.
    evidence = body[:3] if _charset(content_type) else body
    return parse_html(evidence, content_type).encoding or "UTF-8"


def decode(body: bytes, content_type: str) -> str:
    return decode_as(body, encoding_of(body, content_type))


def decode_as(body: bytes, encoding: str) -> str:
    return body.decode(f"whatwg-{encoding}").removeprefix("\ufeff")


def _charset(content_type: str) -> str | None:
    """The header's label, unless it names no encoding: servers send "none" and worse."""
    match = _CHARSET.search(content_type)
    if not match:
        return None
    try:
        turbohtml.parse(b"", encoding=match[1])
    except LookupError:
        return None
    return match[1]
