"""A server's URL, taken apart so that its credentials stay out of messages and cache keys."""

import base64
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import parse_qsl, unquote_to_bytes

from ada_url import URL

from classifiers.errors import ShiwakeError


@dataclass(frozen=True, slots=True)
class Address:
    url: str
    """Without credentials or query."""
    host: str
    query: dict[str, str] = field(repr=False)
    authorization: str = field(repr=False)

    @classmethod
    def parse(cls, text: str, example: str, parameters: tuple[str, ...]) -> "Address":
        # The text is never repeated, since a mistyped URL may have its password anywhere.
        wrong = ShiwakeError(f"a source of hit counts needs a URL like {example}; percent-encode any password in it")
        try:
            url = URL(text)
        except ValueError:
            raise wrong from None
        if url.protocol not in ("http:", "https:") or "@" in url.pathname + url.search + url.hash:
            raise wrong
        path, query = url.pathname.rstrip("/"), dict(parse_qsl(url.search.removeprefix("?")))
        if not path:
            raise wrong
        if query.keys() - set(parameters):
            raise ShiwakeError(f"a URL like {example} takes no parameter but {' or '.join(parameters)}")
        login = base64.b64encode(unquote_to_bytes(f"{url.username}:{url.password}")).decode()
        return cls(url.origin + path, url.hostname, query, f"Basic {login}" if url.username or url.password else "")

    @property
    def is_loopback(self) -> bool:
        try:
            return ip_address(self.host.strip("[]")).is_loopback
        except ValueError:
            return self.host == "localhost" or self.host.endswith(".localhost")
