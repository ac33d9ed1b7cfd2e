"""Where a link really leads, if that could be a listed site."""

import re
from collections import defaultdict
from urllib.parse import unquote, unquote_plus

from crawler.directory import vocabulary
from crawler.directory.addresses import address_of
from crawler.directory.markup import Link
from crawler.directory.page import Page
from crawler.directory.wording import letters_in
from pipelines.net.urls import resolve, split

_EMBEDDED = re.compile(r"[/?=*](https?(?::|%3a)(?:/|%2f){2}.*)", re.I)
_BARE_HOST = re.compile(r"[?&](?:url|u|to|site|link)=((?:[a-z0-9-]+\.)+[a-z]{2,}(?:[/%][^&]*)?)(?:&|$)")
_SHARING = re.compile(
    r"/(?:sharer?(?:\.php)?|sharearticle|share-offsite|intent/\w+|pin/create|lineit|submit|bookmark\.php)[/?].*=|"
    r"//(?:b\.hatena\.ne\.jp/(?:entry|add|append)|line\.me/r/msg|(?:validator|jigsaw)\.w3\.org/.*referer)",
    re.I,
)
_SEARCH_TERMS = re.compile(r"(?:^|&)(?:q|p|query|text|search|keywords?|kw|wd|mt|qt|search_query)=([^&]+)", re.I)


def destination(page: Page, link: Link, own_name: str) -> str | None:
    if not link.internal:
        return None if _is_about_this_page(page, link, own_name) else link.url
    steps = link.address.steps
    if steps and vocabulary.BOILERPLATE_STEP.fullmatch(steps[-1]):
        return None
    if (target := unwrapped(link.url)) and address_of(target).server != page.address.server:
        return target
    return link.url if _is_redirector(page, link) else None


def search_links(page: Page) -> set[Link]:
    """Links that put the same words to three sites or more: "search for this on…"."""
    by_terms: dict[str, list[Link]] = defaultdict(list)
    for link in page.links:
        if terms := _SEARCH_TERMS.search("&".join(link.address.query)):
            by_terms[unquote_plus(terms[1])].append(link)
    asked = (links for terms, links in by_terms.items() if letters_in(terms) > 2)
    return {link for links in asked if len({each.address.server for each in links}) > 2 for link in links}


def unwrapped(url: str) -> str | None:
    """The address that a redirector's link carries."""
    rest = url[len(split(url).origin) :]
    if found := _EMBEDDED.search(rest):
        target = found[1]
        is_escaped = "://" not in target[:8]
        if is_escaped or (found[0][0] == "=" and "?" not in target):
            target = target.partition("&")[0]
        return resolve(unquote(target) if is_escaped else target)
    bare = _BARE_HOST.search(rest)
    return resolve(f"http://{unquote(bare[1])}") if bare and not bare[1].endswith(("html", "htm", "php")) else None


def _is_redirector(page: Page, link: Link) -> bool:
    address, here = link.address, page.address
    if address.unpaged() == here.unpaged() or page.is_counted(link) or address.is_file:
        return False
    values = [parameter.partition("=") for parameter in address.query]
    actions = [part for key, _, value in values for part in (key, value) if len(part) > 2]
    has_id = any(map(str.isdecimal, address.words))
    script = [step for step in address.steps[-2:] if address.query and step not in here.steps]
    if has_id and any(map(vocabulary.REDIRECTOR_STEP.fullmatch, script + actions)):
        return True
    folder = address.steps[-2] if len(address.steps) > 1 else ""
    # /out/7 and /go/acme redirect, but /Games/Go/Rules/ is a category.
    if folder.islower() and folder not in here.steps and vocabulary.REDIRECTOR_STEP.fullmatch(folder):
        is_slug = len(address.steps) == 2 and not link.url.endswith("/")
        if address.steps[-1].isdecimal() or is_slug or "nofollow" in link.attribute("rel"):
            return True
    leaves = link.attribute("target") == "_blank" or "external" in link.attribute("rel")
    return leaves and has_id and address.shape != here.shape and letters_in(link.caption) > 0


def _is_about_this_page(page: Page, link: Link, own_name: str) -> bool:
    """Share buttons, translators and "search for this category elsewhere"."""
    query = split(link.url).query
    if _SHARING.search(link.url[:400]) or f"//{page.address.server}/" in unquote(query).replace("//www.", "//"):
        return True
    terms = _SEARCH_TERMS.search(query)
    if not terms:
        return False
    words = unquote_plus(terms[1]).lower().replace("_", " ")
    is_search = "search" in link.url.partition("?")[0] and letters_in(page.after(link)[:12]) < 8
    return is_search or (own_name.lower() in words and letters_in(page.after(link)[:12]) < 8)
