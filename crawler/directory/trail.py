"""The breadcrumb trail, and the name that a page gives itself."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from crawler.directory.addresses import Address, name_from
from crawler.directory.markup import Box, Link
from crawler.directory.page import Page
from crawler.directory.regions import BREADCRUMB, CLUTTER, CONTENT, CROSS_REFERENCE
from crawler.directory.wording import category_name

_ARROW = r"[>＞»›→≫▶▸►〉]{1,2}|->"
_ARROW_GAP = re.compile(rf"\s*(?:{_ARROW})\s*")
_PLAIN_GAP = re.compile(r"\s*(?:[/／:：]|::)\s*")
_ANY_GAP = re.compile(rf"\s*(?:{_ARROW}|::|[/／:：])?\s*")
_TOP = re.compile(r"top|home|main|index|トップ(?:ページ)?|ホーム", re.I)
_PAGE_SUFFIX = re.compile(r"\s*[-–|:,(（]?\s*(?:page \d+(?: of \d+)?|\d+\s?ページ目?)[)）]?$", re.I)
_DIALOG = re.compile(r"modal|dialog|popup|search-(?:overlay|header|box|results?)", re.I)
_TITLE_GAP = re.compile(r" [-–—|·»«] |[|｜]|: | > ")


@dataclass(frozen=True)
class Trail:
    """`above` leads from the top of the site to the page's parent. `name` is empty if the trail omits it."""

    above: tuple[Link, ...] = ()
    name: str = ""

    @property
    def follows_folders(self) -> bool:
        """Whether there are enough steps, each inside the last, to show that addresses mirror the tree."""
        return len(self.above) > 1 and self.above[-1].address.is_below(self.above[-2].address)


def find_trail(page: Page, here: Address) -> Trail:
    if marked := [link for link in page.links if link.region == BREADCRUMB]:
        return trail_from(page, here, marked)
    for gap in (_ARROW_GAP, _PLAIN_GAP):
        for run in _runs(page, partial(_is_divided_by, gap, page)):
            ends_here = run[-1].address == here and len(run) > 1
            tail = gap.match(page.after(run[-1]))
            is_named = bool(tail and _tail(page, run[-1]))
            # Slashes also divide menus, and a colon also starts a blurb.
            if gap is _PLAIN_GAP and len(run) == 1:
                is_named = is_named and bool(_TOP.fullmatch(run[0].text))
            if ends_here or is_named or (gap is _ARROW_GAP and len(run) > 1):
                return trail_from(page, here, run)
    for run in _runs(page, lambda a, b: b.address.is_below(a.address) and len(_between(page, a, b).strip()) < 3):
        if len(run) > 1 and (here == run[-1].address or here.is_below(run[-1].address)):
            return trail_from(page, here, run)
    return Trail()


def trail_from(page: Page, here: Address, links: list[Link]) -> Trail:
    # A trail repeated at the foot of the page starts again from the top.
    again = next((n for n, link in enumerate(links) if n and link.address == links[0].address), len(links))
    links = links[: again if again > 1 else None]
    for number, link in enumerate(links):
        if link.address == here:
            return Trail(tuple(links[:number]), category_name(link.raw))
    return Trail(tuple(links), _PAGE_SUFFIX.sub("", _tail(page, links[-1]))) if links else Trail()


def heading_of(page: Page) -> str:
    """The first heading that is not the site's logo."""
    headings = [box for box in page.boxes if box.tag == "h1" and not any(map(_is_dialog, box.upward(10)))]
    headings.sort(key=lambda box: box.region != CONTENT)
    for box in headings:
        links = page.links[box.first_link : box.first_link + box.links]
        is_logo = any(link.text and link.address != page.address for link in links)
        is_logo = is_logo or any(up.tag == "a" for up in box.upward(3))
        if not is_logo and (name := category_name(page.text_of(box))):
            return _PAGE_SUFFIX.sub("", name)
    return ""


def _is_dialog(box: Box) -> bool:
    marks = " ".join(box.element.get(name, "") for name in ("id", "class", "role"))
    return box.tag == "dialog" or (box.tag not in ("html", "body") and bool(_DIALOG.search(marks)))


def own_name(page: Page, trail: Trail) -> str:
    parts = _TITLE_GAP.split(
        _PAGE_SUFFIX.sub("", " ".join(page.document.xpath("//title/text()").get("").split())[:400])
    )
    fallback = name_from(page.address.steps[-1] if page.address.steps else page.address.server)
    # The logo's link names the whole site.
    elsewhere = {link.caption for link in page.links[:10] if link.address != page.address}
    parts = [part for part in parts if part not in elsewhere] or parts
    # "Site - Arts: Music" ends with the page's name; "Music | Site" begins with it.
    spelt = next((part for part in parts if part.lower() == fallback.lower()), parts[0])
    return trail.name or heading_of(page) or category_name(spelt) or fallback


def _between(page: Page, first: Link, second: Link) -> str:
    return page.text[first.box.end : min(second.box.start, first.box.end + 40)]


def _is_divided_by(gap: re.Pattern[str], page: Page, first: Link, second: Link) -> bool:
    return bool(gap.fullmatch(_between(page, first, second)))


def _runs(page: Page, joined: Callable[[Link, Link], bool]) -> Iterator[list[Link]]:
    links = [link for link in page.links if link.internal and link.region not in (CLUTTER, CROSS_REFERENCE)]
    run = links[:1]
    for previous, link in pairwise(links):
        if not (link.line == previous.line and joined(previous, link)):
            yield run
            run = []
        run.append(link)
    if run:
        yield run


def _tail(page: Page, last: Link) -> str:
    """The unlinked name that ends a trail."""
    marked = [box for box in last.box.upward() if box.region == BREADCRUMB and box is not last.box]
    end = marked[-1].end if marked else last.box.end + len(page.after(last))
    if last.number + 1 < len(page.links):
        end = min(end, page.links[last.number + 1].box.start)
    text = page.text[last.box.end : end][:400]
    gap = _ANY_GAP.match(text)
    name = category_name(text[gap.end() if gap else 0 :])
    return name if any(map(str.isalnum, name)) else ""
