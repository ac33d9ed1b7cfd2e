"""Picking the listed sites out of a page's outbound links."""

import zlib
from collections import Counter
from dataclasses import dataclass, field

from crawler.directory import vocabulary
from crawler.directory.entries import Entry, describe
from crawler.directory.housekeeping import menu_links
from crawler.directory.markup import HEADINGS, Box, Link
from crawler.directory.outbound import destination, search_links
from crawler.directory.page import Page
from crawler.directory.reading import Listing
from crawler.directory.wording import is_address, letters_in
from crawler.directory.zones import CONTENT, SUBCATEGORIES

_ITEMS = frozenset({"li", "tr", "article", "dt", "dd"})
_PROSE_LETTERS = 6
_BRACKETS = ("(", "[", "（", "［")


@dataclass
class Found:
    """`links` holds those that leave the site, and those that go with a listing, such as "details"."""

    listings: list[Listing] = field(default_factory=list)
    links: set[Link] = field(default_factory=set)
    strays: list[int] = field(default_factory=list)


def find_listings(page: Page, own_name: str, taken: set[Link], known_strays: tuple[int, ...]) -> Found:
    targets = {
        link: url for link in page.links if link not in taken and (url := destination(page, link, own_name))
    }
    found = Found(links=set(targets))
    menus = menu_links(page, set(targets)) | search_links(page)
    wanted = {link: url for link, url in targets.items() if link not in menus and _may_be_listed(page, link)}
    entries = _entries(page, wanted)
    describe(page, entries)
    styles = Counter(_style(entry.lead) for entry in entries)
    has_list = any(count > 1 for count in styles.values())
    for entry in entries:
        fingerprint = zlib.crc32(f"{entry.url} {entry.title}".encode())
        if _is_stray(page, entry, styles[_style(entry.lead)], has_list, fingerprint in known_strays):
            found.strays.append(fingerprint)
        else:
            found.listings.append(Listing(entry.url, entry.title, entry.description))
            # A lone listing's box may be a wrapper that also holds the subcategories.
            if has_list or _item_of(entry.lead):
                found.links.update(link for link in entry.companions if not page.is_counted(link))
    return found


def _may_be_listed(page: Page, link: Link) -> bool:
    if link.zone not in (CONTENT, SUBCATEGORIES) or vocabulary.CREDIT.search(page.before(link)):
        return False
    if not link.text and next(link.box.element.iter("img"), None) is None:
        return False
    if link.zone == SUBCATEGORIES and page.is_counted(link):
        return False
    if vocabulary.HOUSEKEEPING.fullmatch(link.caption) and not vocabulary.VISIT.fullmatch(link.caption):
        # A site may be called "The Register" or "Up", but then it is described.
        return (
            not link.internal
            and letters_in(page.after(link)) > 2 * _PROSE_LETTERS
            and not page.before(link).strip()
        )
    return True


def _entries(page: Page, targets: dict[Link, str]) -> list[Entry]:
    """Gather thumbnail, title and visible address into one entry, and drop the links in its description."""
    entries: list[Entry] = []
    repeats = Counter(link.caption for link in targets)
    for link, url in targets.items():
        last = entries[-1] if entries else None
        if last and url.rstrip("/") == last.url.rstrip("/"):
            last.links.append(link)
        elif not last or not _share_an_item(last.links[-1], link):
            entries.append(Entry(url, [link]))
        elif last.url == last.lead.url and last.lead.internal and is_address(link.text):
            last.url = url
            last.links.append(link)
        elif not _is_secondary(page, link, last, repeats[link.caption]):
            entries.append(Entry(url, [link]))
    return entries


def _item_of(link: Link) -> Box | None:
    return next((box for box in link.box.upward(6) if box.tag in _ITEMS), None)


def _share_an_item(first: Link, second: Link) -> bool:
    if first.line == second.line:
        return True
    one, other = _item_of(first), _item_of(second)
    if one and other and (one.tag, other.tag) == ("dt", "dd"):
        return other.links <= 3
    holder = next((box for box in second.box.upward(5) if box.start <= first.box.start < box.end), None)
    is_list = holder is None or holder.tag in ("body", "ul", "ol", "dl", "tbody")
    return not is_list and holder is not None and holder.links <= 6 and _style(first) != _style(second)


def _is_secondary(page: Page, link: Link, entry: Entry, repeats: int) -> bool:
    in_prose = letters_in(page.before(link)) >= 2 and link.box.start > entry.lead.box.end
    in_brackets = page.before(link).rstrip().endswith(_BRACKETS)
    under_heading = link.line != entry.lead.line and any(
        up.tag in HEADINGS for up in entry.lead.box.upward(3)
    )
    is_bare = not any(up.tag in _ITEMS for up in link.box.upward(2))
    is_aside = in_brackets and not page.before(entry.lead).rstrip().endswith(_BRACKETS)
    return in_prose or is_aside or repeats > 1 or not link.text or (under_heading and is_bare)


def _style(link: Link) -> tuple[str, ...]:
    """The markup around a link, less the emphasis that singles out some listings among their equals."""
    tags = [box.tag for box in link.box.upward(7) if box.tag not in ("b", "strong", "em", "i", "font")]
    return tuple(tags[:4])


def _is_stray(page: Page, entry: Entry, alike: int, has_list: bool, was_stray: bool) -> bool:
    """A link in an introduction, a banner or a credit."""
    lead, item = entry.lead, _item_of(entry.lead)
    in_list = item is not None and (item.tag != "tr" or alike > 1) and item.links <= 6
    if was_stray and not in_list:
        return True
    if not any(link.text for link in entry.links):
        return not entry.description and (alike < 3 or not entry.lead.caption) and not in_list
    if in_list:
        return False
    before = page.before(lead)
    if letters_in(before) >= _PROSE_LETTERS and not entry.is_titled_by_text:
        return alike < 3 or not before.rstrip().endswith((":", "：", "-", "】", "]"))
    if alike > 1 or letters_in(entry.description) >= 3:
        return False
    return has_list or sum(link.internal for link in page.links[:50]) > 3
