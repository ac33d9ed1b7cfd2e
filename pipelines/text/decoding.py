"""Bytes to text as a browser does it: byte-order mark, header, <meta>, then the bytes themselves."""

import re
from dataclasses import replace

import turbohtml
from turbohtml.detect import Detection, detect

_CHARSET = re.compile(r"""charset\s*=\s*["']?\s*([\w.:-]+)""", re.I | re.ASCII)
_ASCII = bytes(range(128))

# Left in, these take one English page in twelve that holds a © or a ®.
_OTHER_LATIN = ["ISO-8859-2", "ISO-8859-4", "ISO-8859-13", "windows-1250", "windows-1257", "windows-1258"]
_GUESS = Detection(excluded=frozenset(_OTHER_LATIN))
# A few kanji, such as a frameset's title, read as well in Chinese or Korean.
_GUESS_FROM_LITTLE = replace(_GUESS, language="Japanese")
_LITTLE = 40


def parse_html(body: bytes, content_type: str) -> turbohtml.Document:
    return turbohtml.parse(body, encoding=encoding_of(body, content_type), positions=False)


def decode(body: bytes, content_type: str) -> str:
    return decode_as(body, encoding_of(body, content_type))


def decode_as(body: bytes, encoding: str) -> str:
    """Python's own codecs lack characters that browsers read, so this takes turbohtml's."""
    return body.decode(f"whatwg-{encoding}").removeprefix("\ufeff")


def encoding_of(body: bytes, content_type: str) -> str:
    """The WHATWG name of the encoding that `body` is read in."""
    charset = _charset(content_type)
    # Only a byte-order mark outranks the header. Without a header, a <meta> may be anywhere.
    declared = turbohtml.parse(body[:3] if charset else body, encoding=charset, positions=False)
    if declared.encoding and declared.encoding_confidence == "certain":
        return declared.encoding
    options = _GUESS if len(body.translate(None, _ASCII)) > _LITTLE else _GUESS_FROM_LITTLE
    return detect(body, options).encoding or "windows-1252"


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
