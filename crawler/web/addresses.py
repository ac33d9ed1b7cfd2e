"""Web addresses as people read them."""

import re
from contextlib import suppress
from urllib.parse import unquote_to_bytes

_ENCODED = re.compile(r"(?:%[89a-f][0-9a-f])+", re.I)
_HOST = re.compile(r"(?<=://)[^/?#:]+")
# Other scripts have letters that pass for Latin ones.
_EAST_ASIAN = re.compile(r"[a-z0-9\-\u3005\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3]+")


def readable(url: str) -> str:
    """With Japanese hosts and UTF-8 escapes decoded. Whatever is invisible or would change its meaning stays."""
    url = _HOST.sub(lambda host: ".".join(map(_label, host[0].split("."))), url, count=1)
    return _ENCODED.sub(_decoded, url)


def _label(label: str) -> str:
    with suppress(UnicodeError):
        if label.startswith("xn--") and _EAST_ASIAN.fullmatch(name := label[4:].encode().decode("punycode")):
            return name
    return label


def _decoded(escapes: re.Match[str]) -> str:
    with suppress(UnicodeError):
        if (text := unquote_to_bytes(escapes[0]).decode()).isprintable():
            return text
    return escapes[0]
