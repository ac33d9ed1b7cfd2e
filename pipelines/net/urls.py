"""Web addresses: resolving them as a browser does, and telling when two name the same page."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

import ada_url

# Matches only what `resolve` returns, where every part is present and in its standard form.
_PARTS = re.compile(r"(https?://(\[[^\]]+\]|[^/:]+)[^/]*)([^?]*)\??(.*)", re.DOTALL)
_ITS_OWN_KEY = re.compile(r"https?://[\w.-]++(?<!\.)(?::\d++)?/[^%?;(]*+")
_CREDENTIALS = re.compile(r"^(https?://)[^/]*@")
_FINAL_DOTS = re.compile(r"\.(?<=[^/.]\.)\.*(?=(?::\d+)?$)")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_ASCII = "".join(map(chr, range(128)))
# Python's codecs of these names lack the Windows characters that pages use.
_QUERY_CODECS = {"shift_jis": "cp932", "euc-kr": "cp949", "windows-874": "cp874"}

_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\(S\([a-z0-9]{24}\)\)", re.I)
_NOISE_PARAMETER = re.compile(
    r"(?:utm_\w+|[gfd]b?clid|gclsrc|[gw]braid|msclkid|yclid|twclid|ttclid|igshid|srsltid|mc_[ce]id|mkt_tok"
    r"|_ga|_gl|_hsenc|_hsmi|jsessionid|phpsessid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(?:=.*)?"
    # These also number stories and conference sessions, so they go only with a long, random-looking value.
    r"|(?:s|sid|sess|sess_?id|session|session_?id)=(?=.*\d)(?=.*[a-z])[a-z0-9]{20,}",
    re.I,
)


class Parts(NamedTuple):
    origin: str
    host: str
    path: str
    query: str


def resolve(href: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """The absolute http(s) address that `href` leads to, with no fragment or password; else None.

    `encoding` is that of the page holding the link: browsers send a query in it, and servers expect that.
    """
    href = href.partition("#")[0]
    if not href.isascii() and "?" in href and not encoding.lower().startswith("utf"):
        start, _, query = href.partition("?")
        with suppress(LookupError, UnicodeError):
            codec = _QUERY_CODECS.get(encoding.lower(), encoding)
            href = f"{start}?{quote(query, safe=_ASCII, encoding=codec)}"
    if "\0" in href:
        return None
    try:
        url: str = ada_url.join_url(base, href) if base else ada_url.normalize_url(href)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    return _CREDENTIALS.sub(r"\1", url) if "@" in url else url


@lru_cache(maxsize=4096)
def split(url: str) -> Parts:
    """Take apart an address that `resolve` returned. The host has no port, brackets or final dot."""
    match = _PARTS.fullmatch(url)
    if not match:
        raise ValueError(f"not a resolved http(s) address: {url!r}")
    origin, host, path, query = match.groups()
    return Parts(origin, host.strip("[]").rstrip("."), path, query)


def url_key(url: str) -> str:
    """What identifies the page at a resolved address. It is for comparing; the original is what is fetched."""
    if _ITS_OWN_KEY.fullmatch(url):
        return url
    origin, _, path, query = split(_ESCAPE.sub(_plain_escape, url))
    while (shorter := _PATH_SESSION.sub("", path)) != path:
        path = shorter
    origin = _FINAL_DOTS.sub("", origin)
    parameters = [each for each in query.split("&") if each and not _NOISE_PARAMETER.fullmatch(each)]
    parameters.sort(key=lambda parameter: parameter.partition("=")[0])
    return origin + (path or "/") + ("?" + "&".join(parameters) if parameters else "")


def _plain_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if _UNRESERVED.match(character) else match[0].upper()
