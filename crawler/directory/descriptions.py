"""The title and description that surround a listing's links."""

import re

from crawler.directory.entries import Entry, is_title
from crawler.directory.markup import HEADINGS, Box, Link
from crawler.directory.page import Page
from crawler.directory.wording import (
    MAX_DESCRIPTION,
    MAX_TITLE,
    description_from,
    letters_in,
    tidy,
)
from crawler.directory.zones import CONTENT

_LISTS = frozenset({"body", "html", "main", "ul", "ol", "dl", "table", "tbody"})
_LONGEST = 3 * MAX_DESCRIPTION
_LINES = re.compile(r"[^\n\t]+")
_LINK_LABEL = re.compile(r"(?:web ?site|url|homepage|ホームページ) ?[:：]\s*$", re.I)
_BLANK_LINE = re.compile(r"\n *\n")
_EMPTY_BRACKETS = re.compile(r"[(\[（【][\s|/,]*[)\]）】]")


def describe(page: Page, entries: list[Entry]) -> None:
    # Backwards, because a description ends where the next entry's title begins.
    ceiling = len(page.text) + 1
    for number, entry in reversed(list(enumerate(entries))):
        floor = entries[number - 1].links[-1].box.end if number else -1
        entry.start = entry.links[0].box.start
        box = _own_box(page, entry, floor, ceiling)
        start = _take_title(page, entry, box, floor)
        text = _text_without_links(page, entry, box, start, box.end)
        if box.tag != "a" and box.links <= 8:
            entry.companions = page.links[box.first_link : box.first_link + box.links]
        if not letters_in(text) and box.tag not in ("li", "article"):
            text = _text_without_links(page, entry, box, start, _end_of_sequel(page, entry, box, ceiling))
        entry.description = description_from(_EMPTY_BRACKETS.sub("", text))
        ceiling = entry.start


def _own_box(page: Page, entry: Entry, floor: int, ceiling: int) -> Box:
    """The largest element that holds this entry and nothing else."""
    own = entry.lead.box
    for box in own.upward():
        holds_others = box.start < floor or box.end > ceiling or box.links > len(entry.links) + 5
        if box.tag in _LISTS or holds_others or box.end - box.start > _LONGEST:
            break
        if is_title(entry.lead.text) and letters_in(page.text[box.start : entry.links[0].box.start]) > 25:
            break
        own = box
        if box.tag in ("li", "tr", "article"):
            break
    return own


def _take_title(page: Page, entry: Entry, box: Box, floor: int) -> int:
    """Set the title, and return where the description may start."""
    lead = entry.lead
    if is_title(lead.text):
        # A card that is one big link has its title on the first line.
        line = next(line for line in _LINES.finditer(page.text, lead.box.start, lead.box.end) if line[0].strip())
        entry.title = tidy(line[0], MAX_TITLE)
        return line.end()
    start = box.start
    if not letters_in(page.text[start : lead.box.start]) and lead.text:
        start = lead.box.start - len(page.before(lead))
        if not letters_in(page.before(lead).lower().replace("url", "")):
            start = _title_above(page, lead, floor)
    for line in _LINES.finditer(page.text, start, lead.box.start):
        if letters_in(line[0]):
            entry.start = min(entry.start, line.start())
            entry.title, entry.is_titled_by_text = tidy(line[0], MAX_TITLE).strip(" :：-–(（・●■"), True
            return line.end()
    entry.title = next((link.caption for link in entry.links if link.caption), "")
    if not entry.title:
        # A banner with no words of its own is named by the next cell or line.
        lines = (line for line in _LINES.finditer(page.text, lead.box.end, box.end) if letters_in(line[0]))
        if (name := next(lines, None)) and next(lines, None):
            entry.title = tidy(name[0], MAX_TITLE)
            return name.end()
    return lead.box.end


def _title_above(page: Page, link: Link, floor: int) -> int:
    """Where the heading or term that names a bare address starts; the link's own start if there is none."""
    for box in link.box.upward(3):
        sibling = box.element.getprevious()
        for _ in range(3):
            if sibling is not None and (sibling.tag in HEADINGS - {"h1"} or sibling.tag in ("dt", "b", "strong")):
                name = tidy("".join(sibling.itertext()), MAX_TITLE)
                found = page.text.find(name, max(floor, link.box.start - _LONGEST, 0), link.box.start)
                return found if name and found >= 0 and box.tag != "li" else link.box.start
            sibling = sibling.getprevious() if sibling is not None else None
    return link.box.start


def _end_of_sequel(page: Page, entry: Entry, box: Box, ceiling: int) -> int:
    """How far a description runs when it follows the entry's element, as a <dd> follows its <dt>."""
    end = min(page.next_divider(entry.lead.box.end), (box.parent or box).end, box.end + _LONGEST)
    for link in page.links[entry.lead.number + 1 : entry.lead.number + 12]:
        starts_line = not letters_in(page.before(link)) and link.line != entry.lead.line
        if link not in entry.links[:12] and link.box.start >= box.end and (starts_line or link.zone != CONTENT):
            end = min(end, link.box.start)
    if ceiling <= end:
        # The next entry's line may open with a date or a name.
        line_start = page.text.rfind("\n", box.end, ceiling)
        end = line_start if line_start >= 0 else ceiling
    if box.tag == "a" and (gap := _BLANK_LINE.search(page.text, box.end, end)):
        end = gap.start() if letters_in(page.text[box.end : gap.start()]) else end
    return max(end, box.end)


def _text_without_links(page: Page, entry: Entry, box: Box, start: int, end: int) -> str:
    """Links stay only where they are words of a sentence."""
    pieces = []
    for link in page.links[box.first_link : box.first_link + 20]:
        if start <= link.box.start < end:
            is_own = link in entry.links[:20] or (link.internal and not letters_in(page.after(link)[:3]))
            if is_own or letters_in(page.before(link)) < 2:
                pieces.append(_LINK_LABEL.sub("", page.text[start : link.box.start]))
                start = link.box.end
                entry.companions += [link] if link.line == entry.lead.line else []
    return " ".join([*pieces, page.text[start : min(end, start + _LONGEST)]])
