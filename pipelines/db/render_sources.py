"""Which hosts a rendered page may have taken its text from."""

import re
from collections.abc import Iterable

from pipelines.db import bodies
from pipelines.db.tables import RawResponse

_NOTE = re.compile(rb"<!-- rendered from: ([^<>]*) -->\Z")
_ANCHOR = re.compile(rb"<a\s[^<>]*>", re.I)
_HOST = re.compile(rb"/\\?/([\w.-]+)")


def sources_note(hosts: Iterable[str]) -> str:
    """To end a rendered document with."""
    return f"<!-- rendered from: {' '.join(sorted(hosts))} -->"


def sources_of(response: RawResponse, unexplained: Iterable[str]) -> set[str]:
    """A document with no note may have drawn on any host that it names outside a link, or on the `unexplained`."""
    if not response.rendered:
        return set()
    document = bodies.unpack(response.rendered)
    if note := _NOTE.search(document):
        return set(note[1].decode(errors="replace").split())
    named = _HOST.findall(_ANCHOR.sub(b"", bodies.unpack(response.body) + document))
    return {*(host.decode().lower() for host in named), *unexplained}
