"""Bytes to text. What a page declares holds, as in a browser; uchardet judges a page that declares nothing."""

import cchardet
from w3lib.encoding import html_to_unicode, read_bom, resolve_encoding

_ENOUGH_BYTES = 8192


def decode(body: bytes, content_type: str) -> str:
    return encoding_and_text(body, content_type)[1]


def encoding_and_text(body: bytes, content_type: str) -> tuple[str, str]:
    return html_to_unicode(content_type, body, auto_detect_fun=_detect)


def decode_file(content: bytes) -> str:
    """A user's list may have only a word or two of Japanese: too few for uchardet, enough for w3lib's own detector."""
    return html_to_unicode(None, content)[1]


def encoding_of_file(sample: bytes) -> str:
    """The codec that `decode_file` would use, for a file too large to decode at once. It drops a byte order mark."""
    encoding, has_mark = html_to_unicode(None, sample)[0], bool(read_bom(sample)[0])
    return {"utf-8": "utf-8-sig"}.get(encoding, encoding[: len("utf-16")]) if has_mark else encoding


def _detect(body: bytes) -> str | None:
    # uchardet needs dozens of characters, so a short page is shown to it several times over.
    found = cchardet.detect(body if body.isascii() else body * (1 + _ENOUGH_BYTES // (len(body) + 1)))
    # It knows encodings that no browser has, and that w3lib would fail to decode.
    return resolve_encoding(found["encoding"] or "")
