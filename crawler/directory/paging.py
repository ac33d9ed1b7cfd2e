"""Further pages of the same category: numbered pages, "next", A-Z indexes and frames."""

import re
from dataclasses import dataclass, field

from crawler.directory import vocabulary
from crawler.directory.addresses import Address, address_of
from crawler.directory.markup import Link
from crawler.directory.page import Page
from crawler.directory.regions import rows_of
from crawler.directory.wording import bare

_NUMBER = re.compile(r"(?:page |p\.?)?(\d{1,5})(?:ページ目?)?", re.I)
_RANGE = re.compile(r"(\d{1,6}) ?[-–〜～] ?\d{1,6}件?")
_DECORATION = " []()（）【】<>＜＞«»‹›←→≪≫▶◀.…"
_FORWARD_ARROWS = frozenset({">", ">>", "＞", "＞＞", "»", "›", "→", "≫", "▶"})
_PAGE_ENDING = re.compile(r"[-_/.]?(?:page|p)?[-_/]?\d+$")


@dataclass
class Paging:
    """`ahead` maps addresses to page numbers; `links` is every paging link, the backward ones included."""

    ahead: dict[str, int] = field(default_factory=dict)
    links: set[Link] = field(default_factory=set)


def find_paging(page: Page, current: int) -> Paging:
    paging = Paging()
    internal = [link for link in page.links if link.internal]
    numbers = {link: int(found[1]) for link in internal if (found := _NUMBER.fullmatch(_label(link)))}
    for link, number in numbers.items():
        # Years and model numbers name categories; page numbers stay near the current one.
        is_near = number <= current + 20 and _is_same_list(link.address, page.address, current)
        if is_near or link.address.unpaged() == page.address.unpaged():
            paging.links.add(link)
            if number > current:
                paging.ahead.setdefault(link.url, number)
    for link in internal:
        span = _RANGE.fullmatch(_label(link))
        if span and link.address.unpaged() == page.address.unpaged():
            paging.links.add(link)
            if int(span[1]) > 1:
                paging.ahead.setdefault(link.url, current + 1)
        elif _says_next(link) or vocabulary.PREVIOUS.fullmatch(_label(link)):
            is_same_list = _is_same_list(link.address, page.address, current)
            # NeXT is a category; "Next" with a page number in its address is not.
            is_name = link.text == "NeXT" or (link.address.steps[-1:] == (link.text,) and not is_same_list)
            if not is_name:
                paging.links.add(link)
            if _says_next(link) and is_same_list:
                paging.ahead.setdefault(link.url, current + 1)
    for row in rows_of(page, internal):
        letters = [link for link in row if vocabulary.INDEX_LETTER.fullmatch(_label(link))]
        if len(letters) >= max(3, 0.8 * len(row)) or (len(letters) == len(row) == 2 and current > 1):
            paging.links.update(letters)
            for link in letters:
                paging.ahead.setdefault(link.url, current + 1)
    for href in page.document.xpath("//link[@rel='next']/@href").getall()[:1]:
        if (url := page.resolve(href)) and _is_same_list(address_of(url), page.address, current):
            paging.ahead.setdefault(url, current + 1)
    for href in page.document.xpath("//frame/@src").getall():
        if (url := page.resolve(href)) and address_of(url).server == page.address.server:
            paging.ahead.setdefault(url, current + 1)
    return paging


def _label(link: Link) -> str:
    return link.caption.strip(_DECORATION)


def _says_next(link: Link) -> bool:
    if "next" in link.attribute("rel").split() or link.text in _FORWARD_ARROWS:
        return True
    return any(vocabulary.NEXT.fullmatch(bare(words)) for words in (link.caption, link.attribute("aria-label")))


def _is_same_list(target: Address, here: Address, current: int) -> bool:
    """Whether `target` can be another page of `here`, rather than the next category along."""
    if target.server != here.server:
        return False
    if target.unpaged() == here.unpaged():
        return True
    if target.steps == here.steps:
        dropped = set(here.unpaged().query) - set(target.query)
        return len(dropped) <= (current > 1)
    there, this = "/".join(target.steps)[-300:], "/".join(here.steps)[-300:]
    stem = _PAGE_ENDING.sub("", there)
    # "list1" goes on to "list2", but "category/12" does not go on to "category/13".
    is_numbered = this.endswith(str(current)) and not this.removesuffix(str(current))[-1:].isdecimal()
    return stem != there and (stem == this or (is_numbered and stem == _PAGE_ENDING.sub("", this)))
