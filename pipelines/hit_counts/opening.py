"""From the name of a source, as the user gives it, to its hit counts."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from classifiers.errors import ShiwakeError
from pipelines.db.contract import Store
from pipelines.hit_counts.address import Address
from pipelines.hit_counts.cache import Cached
from pipelines.hit_counts.custom import open_custom
from pipelines.hit_counts.source import HitCounts
from pipelines.options import Options

MEDIAWIKI_INTERVAL = 1.0
OPENSEARCH_INTERVAL = 0.1


def open_counts(spec: str, store: Store, options: Options) -> AbstractContextManager[HitCounts]:
    """Nothing is sent until a count that is not in the store is asked for."""
    kind, _, url = spec.strip().partition(":")
    if kind.lower() == "mediawiki":
        return _mediawiki(url, store, options)
    if kind.lower() in ("opensearch", "elasticsearch"):
        return _opensearch(url, store, options)
    if re.fullmatch(r"[^\W\d]\w*(\.\w+)*[.:][^\W\d]\w*", spec.strip()):
        return open_custom(spec.strip(), store, options)
    raise ShiwakeError(
        "a source of hit counts is mediawiki:API_URL, opensearch:INDEX_URL, elasticsearch:INDEX_URL"
        " or the dotted path of a factory"
    )


@contextmanager
def _mediawiki(url: str, store: Store, options: Options) -> Iterator[HitCounts]:
    # Imported late, so that a query on the store's own index does not pay for loading aiohttp.
    from pipelines.hit_counts.client import Client
    from pipelines.hit_counts.mediawiki import MediaWiki

    address = Address.parse(url, "https://wiki.example.org/w/api.php", ("size",))
    if (size := address.query.get("size", "articles")) not in ("articles", "pages"):
        raise ShiwakeError("a wiki's size is ?size=articles or ?size=pages")
    if not options.contact.strip() and not address.is_loopback:
        raise ShiwakeError(
            f"the operators of {address.host} need a way to reach you:"
            " add -s SHIWAKE_CONTACT=you@example.org (or a URL)"
        )
    with closing(Client(address, options, MEDIAWIKI_INTERVAL)) as client:
        yield Cached(MediaWiki(client, size), f"mediawiki {address.url} {size}", store)


@contextmanager
def _opensearch(url: str, store: Store, options: Options) -> Iterator[HitCounts]:
    from pipelines.hit_counts.client import Client
    from pipelines.hit_counts.opensearch import OpenSearch

    address = Address.parse(url, "http://localhost:9200/INDEX", ("fields",))
    fields = sorted(set(address.query.get("fields", "").replace(",", " ").split()))
    with closing(Client(address, options, OPENSEARCH_INTERVAL)) as client:
        yield Cached(OpenSearch(client, fields), f"opensearch {address.url} {','.join(fields)}", store)
