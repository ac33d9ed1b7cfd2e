"""Bytes to text as a browser does it: byte-order mark, header, <meta>, then the bytes themselves."""

import re

import turbohtml
from turbohtml.detect import Detection, detect

_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w.:-]+)""", re.I | re.ASCII)

# Without these hints a few kanji, such as a frameset's title, pass for Chinese, and an English page's © for Š.
_LIKELY = Detection(language="Japanese", tld="uk")


def decode(body: bytes, content_type: str) -> str:
    return decode_as(body, encoding_of(body, content_type))


def decode_as(body: bytes, encoding: str) -> str:
    """Python's own codecs lack characters that browsers read, so this takes turbohtml's."""
    return body.decode(f"whatwg-{encoding}").removeprefix("\ufeff")


def encoding_of(body: bytes, content_type: str) -> str:
    found = detect(body, _LIKELY)
    return (not found.bom and _charset(content_type)) or found.encoding or "utf-8"


def _charset(content_type: str) -> str | None:
    """The standard name of the header's label, unless it names no encoding: servers send "none" and worse."""
    match = _CHARSET.search(content_type)
    try:
        return turbohtml.parse(b"", encoding=match[1]).encoding if match else None
    except LookupError:
        return None
