"""How the crawler names itself."""

from importlib.metadata import version
from urllib.parse import quote

from crawler.manners.robots import PRODUCT

_SAFE = "".join(chr(code) for code in range(0x20, 0x7F) if chr(code) not in "()\\")


def user_agent(contact: str) -> str:
    name = f"{PRODUCT}/{version('shiwake')}"
    return f"{name} (+{quote(contact, safe=_SAFE)})" if contact else name
