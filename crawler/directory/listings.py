"""Picking the listed sites out of a page's outbound links."""

import zlib
from collections import Counter
from dataclasses import dataclass, field

from crawler.directory import vocabulary
from crawler.directory.descriptions import describe
from crawler.directory.entries import Entry, gather_entries, item_of, style_of
from crawler.directory.housekeeping import menu_links
from crawler.directory.markup import Link
from crawler.directory.outbound import destination, search_links
from crawler.directory.page import Page
from crawler.directory.reading import Listing, Place
from crawler.directory.wording import letters_in
from crawler.directory.zones import CONTENT, SUBCATEGORIES, rows_of

_PROSE_LETTERS = 6


@dataclass
class Found:
    """`links` holds those that leave the site, and those that go with a listing, such as "details"."""

    listings: list[Listing] = field(default_factory=list)
    links: set[Link] = field(default_factory=set)
    strays: list[int] = field(default_factory=list)


def find_listings(page: Page, own_name: str, taken: set[Link], place: Place) -> Found:
    targets = {link: url for link in page.links if link not in taken and (url := destination(page, link, own_name))}
    found = Found(links=set(targets))
    menus = menu_links(page, set(targets)) | search_links(page)
    wanted = {link: url for link, url in targets.items() if link not in menus and _may_be_listed(page, link)}
    entries = gather_entries(page, wanted)
    describe(page, entries)
    styles = Counter(style_of(entry.lead) for entry in entries)
    has_list = any(count > 1 for count in styles.values())
    rows = _bare_rows(page, entries)
    # A whole list of bare links that the start page also had is part of the site's frame.
    framing = {link for fingerprint, row in rows.items() if fingerprint in place.strays for link in row}
    found.strays = list(rows) if not place.path and place.page == 1 else []
    for entry in entries:
        if entry.lead in framing:
            continue
        fingerprint = zlib.crc32(f"{entry.url} {entry.title}".encode())
        if _is_stray(page, entry, styles[style_of(entry.lead)], has_list, fingerprint in place.strays):
            found.strays.append(fingerprint)
        else:
            found.listings.append(Listing(entry.url, entry.title, entry.description))
            # A lone listing's box may be a wrapper that also holds the subcategories.
            if has_list or item_of(entry.lead):
                found.links.update(link for link in entry.companions if not page.is_counted(link))
    return found


def _bare_rows(page: Page, entries: list[Entry]) -> dict[int, list[Link]]:
    rows = rows_of(page, (entry.lead for entry in entries if not entry.description))
    return {zlib.crc32(" ".join(link.url for link in row).encode()): row for row in rows if len(row) > 1}


def _may_be_listed(page: Page, link: Link) -> bool:
    if link.zone not in (CONTENT, SUBCATEGORIES) or vocabulary.CREDIT.search(page.before(link)):
        return False
    if not link.text and next(link.box.element.iter("img"), None) is None:
        return False
    if link.zone == SUBCATEGORIES and page.is_counted(link):
        return False
    if vocabulary.HOUSEKEEPING.fullmatch(link.caption) and not vocabulary.VISIT.fullmatch(link.caption):
        # A site may be called "The Register" or "Up", but then it is described.
        item = item_of(link)
        sequel = page.text_of(item).removeprefix(link.text) if item and item.links == 1 else page.after(link)
        return not link.internal and letters_in(sequel) > _PROSE_LETTERS and not page.before(link).strip()
    return True


def _is_stray(page: Page, entry: Entry, alike: int, has_list: bool, was_stray: bool) -> bool:
    """A link in an introduction, a banner or a credit."""
    lead, item = entry.lead, item_of(entry.lead)
    in_list = item is not None and (item.tag != "tr" or alike > 1) and item.links <= 6
    if was_stray and not in_list:
        return True
    if not any(link.text for link in entry.links):
        is_described = letters_in(page.after(lead)) > 0 or (alike > 1 and bool(entry.description))
        return not (in_list or is_described or (alike > 2 and lead.caption))
    if in_list:
        return False
    before = page.before(lead)
    if letters_in(before) >= _PROSE_LETTERS and not entry.is_titled_by_text:
        return alike < 3 or not before.rstrip().endswith((":", "：", "-", "】", "]"))
    if alike > 1 or letters_in(entry.description) >= 3:
        return False
    return has_list or sum(link.internal for link in page.links[:50]) > 3
