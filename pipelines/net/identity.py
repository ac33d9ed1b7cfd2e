"""How the crawler names itself."""

from importlib.metadata import version
from urllib.parse import quote

from classifiers.errors import ShiwakeError
from pipelines.net.opt_outs import PRODUCT

_SAFE = "".join(chr(code) for code in range(0x20, 0x7F) if chr(code) not in "()\\")


def user_agent(contact: str) -> str:
    name = f"{PRODUCT}/{version('shiwake')}"
    return f"{name} (+{quote(contact, safe=_SAFE)})" if contact else name


def contact_needed(host: str) -> ShiwakeError:
    return ShiwakeError(
        f"{host} is a public host, so its webmaster needs a way to reach you:"
        " add -s SHIWAKE_CONTACT=you@example.org (or a URL), which a store then remembers"
    )
