"""Hosts as a person types or pastes them."""

import re
import unicodedata
from collections.abc import Iterable

from classifiers.errors import ShiwakeError
from pipelines.net.sites import is_ip_address, is_public_suffix
from pipelines.net.urls import resolve, split

_WORD = re.compile(r"""[^\s,;|、・"'`<>(){}「」“”‘’]+""")
_NAME = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)+")


def host_names(typed: Iterable[str]) -> list[str]:
    """Each text may hold several hosts or addresses. One that is neither refuses them all."""
    names: list[str] = []
    for text in typed:
        words = [word for word in _WORD.findall(unicodedata.normalize("NFKC", text)) if word.strip("[]")]
        names += map(_host_name, words or [text])
    return list(dict.fromkeys(names))


def _host_name(word: str) -> str:
    """`www.` goes, since a request means the whole site."""
    scheme, _, rest = word.rpartition("://") if word.count("://") < 2 else ("", "", "")
    rest = rest.lstrip("/*.") if "]:" in rest or "::" in rest else rest.strip("[]").lstrip("/*.")
    url = resolve(f"http://[{rest}]" if ":" in rest and is_ip_address(rest) else f"http://{rest}")
    _, host, path, query = split(url) if url else ("", "", "", "")
    # A bare number is an IP address to a browser, and an e-mail address a host with a user's name.
    is_host = (":" in host or host in rest) if is_ip_address(host) else _NAME.fullmatch(host)
    if not is_host or ("@" in rest and not scheme):
        raise ShiwakeError(f"{word!r} is not a host name, such as example.org")
    if is_public_suffix(host.removeprefix("www.")):
        raise ShiwakeError(f"{host} is a suffix that many sites share; name the site itself")
    if path != "/" or query:
        raise ShiwakeError(f"the block list takes whole hosts; for all of this one, give {host}")
    return host.removeprefix("www.") if host.count(".") > 1 else host
