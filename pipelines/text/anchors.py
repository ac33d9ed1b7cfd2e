"""The words on a page's links. They are not stored, since only a focused crawl reads them."""

from collections import defaultdict

from pipelines.net.urls import url_key
from pipelines.text.decoding import encoding_and_text
from pipelines.text.links import Resolver
from pipelines.text.markup import Markup


def anchor_texts(body: bytes, url: str, content_type: str) -> dict[str, str]:
    """The text and the pictures' alt text of every link, by its target's key."""
    encoding, html = encoding_and_text(body, content_type)
    page = Markup(html, {})
    resolver, texts = Resolver(url, page.base, encoding), defaultdict[str, set[str]](set)
    for reference in page.references:
        if target := resolver.resolve(reference.href.partition("#")[0]):
            texts[url_key(target)] |= {reference.text, reference.alt}
    return {key: "\n".join(sorted(each)).strip() for key, each in texts.items()}
