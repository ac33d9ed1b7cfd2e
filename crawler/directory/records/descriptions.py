"""A record's title and description."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence

from crawler.directory import vocabulary
from crawler.directory.markup import EMPHASIS, HEADINGS, Link
from crawler.directory.page import Page
from crawler.directory.records.blocks import LINE
from crawler.directory.records.finding import Record
from crawler.directory.records.roles import Role
from crawler.directory.regions import CONTENT
from crawler.directory.wording import MAX_DESCRIPTION, MAX_TITLE, bare, description_from, is_address, letters_in, tidy

_LONGEST = 3 * MAX_DESCRIPTION
_LINK_LABEL = re.compile(r"(?:web ?site|url|link|homepage|ホームページ) ?[:：]\s*$", re.I)
_BLANK_LINE = re.compile(r"\n *\n")
_EMPTY_BRACKETS = re.compile(r"[(\[（【][\s|/,]*[)\]）】]")

Span = tuple[int, int]


def name(page: Page, records: Sequence[Record]) -> list[Span]:
    """Give each record its title, and say where in the text that is."""
    spans, floor = [], 0
    for record in records:
        span = _title(page, record, floor)
        record.start = min(record.start, span[0])
        record.title = tidy(page.text[slice(*span)], MAX_TITLE).strip(" :：-–(（・●■") or record.lead.caption
        spans.append(span)
        floor = record.block.end
    return spans


def describe(page: Page, titles: Mapping[Record, Span], headings: Sequence[int]) -> None:
    """`headings` holds the positions that no description runs past."""
    stops = sorted([*headings, *(record.start for record in titles), len(page.text)])
    for record, (_, start) in titles.items():
        text = _text_without_links(page, record, start, record.block.end)
        if record.block.tag in (LINE, "a") or (not letters_in(text) and record.block.tag not in ("li", "article")):
            stop = stops[min(bisect_right(stops, record.block.start), len(stops) - 1)]
            text = _text_without_links(page, record, start, _end_of_sequel(page, record, stop))
        record.description = description_from(_EMPTY_BRACKETS.sub("", text))


def _title(page: Page, record: Record, floor: int) -> Span:
    lead, block = record.lead, record.block
    lines = [span for span in page.lines(block.start, min(block.end, block.start + _LONGEST)) if _is_name(page, span)]
    named = [link for link in block.links[:20] if link.address == lead.address and _is_name(page, _span(link))]
    # Initials often stand in for a logo.
    own = next((link for link in named if len(link.text) > 3), named[0] if named else None)
    if own and (own is not lead or record.role in (Role.NAME, Role.PROSE) or not lines):
        # A card that is one big link has its title in it.
        lines = [span for span in page.lines(*_span(own)) if _is_name(page, span)] or [_span(own)]
    elif details := _details_link(page, record, lines):
        return details
    if lines:
        line = next((span for span in lines[:4] if _is_set_off(page, span, HEADINGS)), lines[0])
        if line[0] < lead.box.start < line[1] and own is None:
            return line[0], lead.box.start
        # A banner's one line of text describes it.
        if own or line[0] < lead.box.start or (record.role is not Role.NAME and len(lines) > 1):
            return line
    above = list(page.lines(max(floor, block.start - MAX_TITLE), block.start))[-1:]
    if above and record.role is Role.SITE and _is_name(page, above[0]) and _is_set_off(page, above[0], EMPHASIS):
        return above[0]
    return _span(lead) if lead.text else (lead.box.end, lead.box.end)


def _details_link(page: Page, record: Record, lines: Sequence[Span]) -> Span | None:
    """A title that opens the record and leads to the directory's own page about it."""
    first = record.block.links[0]
    before = page.links[max(first.number - 3, 0) : first.number]
    opening = next((link for link in before if lines and link.box.start <= lines[0][0] < link.box.end), None)
    return _span(opening) if opening and opening.box.end <= lines[0][1] else None


def _span(link: Link) -> Span:
    return link.box.start, link.box.end


def _is_name(page: Page, span: Span) -> bool:
    words = [word for word in page.text[span[0] : min(span[1], span[0] + MAX_TITLE)].split() if not is_address(word)]
    text = bare(" ".join(words))
    return letters_in(text) > 0 and not vocabulary.VISIT.fullmatch(text) and not vocabulary.RANK.fullmatch(text)


def _is_set_off(page: Page, span: Span, tags: frozenset[str]) -> bool:
    return any(box.tag in tags for box in page.box_around(*span).upward(3))


def _end_of_sequel(page: Page, record: Record, stop: int) -> int:
    """How far a description runs when it follows the record's own block."""
    block = record.block
    end = min(stop, page.next_divider(block.end), (block.parent or block).end, block.end + _LONGEST)
    last = block.links[-1].number
    for link in page.links[last + 1 : last + 12]:
        if link.box.start >= block.end and (not letters_in(page.before(link)) or link.region != CONTENT):
            end = min(end, link.box.start)
    if block.tag == LINE and (gap := _BLANK_LINE.search(page.text, block.end, end)):
        end = gap.start() if letters_in(page.text[record.lead.box.end : gap.start()]) else end
    return max(end, block.end)


def _text_without_links(page: Page, record: Record, start: int, end: int) -> str:
    """Links stay only where they are words of a sentence."""
    pieces, first = [], record.block.links[0].number
    for link in page.links[max(first - 5, 0) : first + 30]:
        if start <= link.box.start < end:
            is_own = link.address == record.lead.address or (link.internal and not letters_in(page.after(link)[:3]))
            before = page.before(link).rstrip()
            if is_own or letters_in(before) < 2 or (before.endswith(("(", "[", "（")) and link.text[:1].isupper()):
                pieces.append(_LINK_LABEL.sub("", page.text[start : link.box.start]))
                start = link.box.end
    return " ".join([*pieces, page.text[start : min(end, start + _LONGEST)]])
