"""Telling the records that list a site from stray links: an introduction's, a banner, a credit."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import takewhile

from crawler.directory import vocabulary
from crawler.directory.boilerplate import menu_links
from crawler.directory.markup import Link
from crawler.directory.outbound import search_links
from crawler.directory.page import Page
from crawler.directory.records.blocks import ITEMS, LINE
from crawler.directory.records.finding import Record
from crawler.directory.records.roles import Role
from crawler.directory.records.tables import is_under_heads
from crawler.directory.regions import CONTENT, SUBCATEGORIES
from crawler.directory.wording import letters_in

_PROSE_LETTERS, _LONGEST_SENTENCES = 6, 400
_RUNNING_TEXT = ("a", LINE, "p")
_BADGE = re.compile(r"shields\.io|badge|travis-ci|/workflows/|creativecommons|licensebuttons|buymeacoffee|ko-fi", re.I)


def listable_links(page: Page, outbound: Collection[Link]) -> list[Link]:
    """Those of the outbound links that a record may be made of."""
    menus = menu_links(page, set(outbound)) | search_links(page)
    return [link for link in outbound if link not in menus and _may_be_listed(page, link)]


def fingerprint(link: Link) -> int:
    return zlib.crc32(f"{link.region} {link.url} {link.caption}".encode())


def without_strays(page: Page, records: Sequence[Record], seen_above: Collection[int]) -> list[Record]:
    """`seen_above` are the fingerprints of links that were no listings on the pages above."""
    kinds = Counter((record.kind, record.role is Role.PROSE) for record in records)
    styles = Counter(record.style for record in records)
    alike = {each: max(kinds[each.kind, each.role is Role.PROSE], styles[each.style]) for each in records}
    largest = max(alike.values(), default=0)
    framing = {record for number, row in bare_lists(records).items() if number in seen_above for record in row}
    named = Counter(record.block.parent for record in records if record.role is Role.NAME)
    kept = [
        record
        for record in records
        if record not in framing and not _is_stray(page, record, alike[record], largest)
        if not _is_lone_label(record) or (named[record.block.parent] > 1 and record.block.tag not in _RUNNING_TEXT)
        if fingerprint(record.lead) not in seen_above or _is_item(record) or _is_described(record)
    ]
    # A paragraph or two above entries of another form introduce them.
    opening = list(takewhile(_is_paragraph, kept))
    is_introduction = len(opening) < min(3, len(kept)) and all(kinds[each.kind, False] < 3 for each in opening)
    if is_introduction and opening and page.next_divider(opening[-1].block.end) <= kept[len(opening)].lead.box.start:
        return kept[len(opening) :]
    return kept


def bare_lists(records: Sequence[Record]) -> dict[int, list[Record]]:
    """Lists of links with no descriptions, by fingerprint. One that the next page has too is part of the frame."""
    rows = defaultdict(list)
    for record in records:
        rows[record.block.parent].append(record)
    bare = (row for row in rows.values() if len(row) > 1 and not any(record.description for record in row))
    return {zlib.crc32(" ".join(record.lead.url for record in row).encode()): row for row in bare}


def _may_be_listed(page: Page, link: Link) -> bool:
    if link.region not in (CONTENT, SUBCATEGORIES) or vocabulary.CREDIT.search(page.before(link)):
        return False
    if not link.text and any(_BADGE.search(image.get("src", "")) for image in link.box.element.iter("img")):
        return False
    if vocabulary.BOILERPLATE.fullmatch(link.text) and not vocabulary.VISIT.fullmatch(link.text):
        # A site may be called "The Register" or "Up", but then it is described.
        item = next((box for box in link.box.upward(6) if box.tag in ITEMS), None)
        sequel = page.text_of(item).removeprefix(link.text) if item else page.after(link)
        return not link.internal and letters_in(sequel) > _PROSE_LETTERS and not page.before(link).strip()
    return True


def _is_lone_label(record: Record) -> bool:
    """A bare "GitHub" or "YouTube" is the page's own, unless it is one entry among others."""
    is_bare = record.title == record.lead.text and not (_is_item(record) and record.description)
    return record.role is Role.LABEL and is_bare and bool(vocabulary.SECONDARY.fullmatch(record.title))


def _is_paragraph(record: Record) -> bool:
    return record.block.tag in _RUNNING_TEXT and not _is_item(record) and "\n" not in record.lead.raw


def _is_described(record: Record) -> bool:
    return record.role is Role.NAME and bool(record.description)


def _is_item(record: Record) -> bool:
    block = record.block
    while block.parent and block.tag in _RUNNING_TEXT:
        block = block.parent
    return block.tag in ITEMS - {"tr", "article"} or record.block.tag == "article" or is_under_heads(block)


def _is_stray(page: Page, record: Record, alike: int, largest: int) -> bool:
    lead, is_item = record.lead, _is_item(record)
    if any(box.tag == "h1" for box in lead.box.upward(3)) and alike < 3:
        return True
    if not lead.text:
        is_described = letters_in(page.after(lead)) > 0 or (alike > 1 and bool(record.description))
        if not lead.has_picture:
            return not (alike > max(1, largest / 2) and record.title not in ("", lead.caption))
        return not (is_item or is_described or (alike > max(2, largest / 5) and lead.caption))
    if record.role is Role.PROSE:
        # The words around it describe a page of the directory's own.
        if lead.number and (before := page.links[lead.number - 1]).internal and before.box.start >= record.start:
            return True
        if is_item:
            return alike < 3 and record.block.tag not in ITEMS
        # An article's paragraphs are longer than entries that are written as sentences.
        return alike < max(5, largest / 2) or record.block.end - record.start > _LONGEST_SENTENCES
    if is_item or alike > 1 or letters_in(record.description) >= 3:
        return False
    return largest > 1 or sum(link.internal for link in page.links[:50]) > 3
