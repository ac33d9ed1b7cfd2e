"""A hash of all that a page's analysis depends on, so that a re-crawl need not repeat it."""

import hashlib
from functools import cache
from importlib.metadata import version

from crawler.politeness.page_terms import may_have_licence
from pipelines.net.opt_outs import wishes_of
from pipelines.options import Options
from pipelines.records import FetchedPage

_installed = cache(version)


def fingerprint_of(page: FetchedPage, options: Options) -> str:
    """Empty where the same response may yet mean something else: with scripts to run, or a licence to fetch."""
    if page.rendering or page.rendered or may_have_licence(page):
        return ""
    headers = [value for name, value in page.headers if name.lower() in ("content-type", "refresh")]
    context = _installed("shiwake"), options.max_links, page.url, page.status, headers, wishes_of(page.headers, ())
    digest = hashlib.sha256(ascii(context).encode())
    digest.update(page.body)
    return digest.hexdigest()[:24]
