"""Finds the headings over groups of records: an `<h2>`, a bold line, a tab or a list item."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crawler.directory.markup import EMPHASIS, HEADINGS, Box
from crawler.directory.page import Page
from crawler.directory.records.blocks import scope_of
from crawler.directory.regions import CLUTTER, CONTENT, SUBCATEGORIES
from crawler.directory.sections.tabs import panels_of
from crawler.directory.wording import category_name, letters_in

Span = tuple[int, int]

_CAPTIONS = frozenset({"summary", "caption", "legend"})
_LISTS = frozenset({"ul", "ol", "table", "dl"})
_TITLE_CLASS = re.compile(r"title|head|categor|midashi|ttl|(?<![a-z])h[1-6]", re.I)
_ASIDE = re.compile(r"admonition|alert|callout|\.(?:note|tip|warning)\b", re.I)
_MARK = re.compile(r"[■□◆◇●○★☆▼▽◎【＜《〈\[]")
_SENTENCE = re.compile(r"[.。!?！？]$|[。、]")
_LONGEST_NAME, _MOST_WORDS = 60, 7
_LINES_ABOVE = 12


@dataclass(eq=False)
class Heading:
    name: str
    start: int
    scope: Box
    """The element that it cannot reach beyond."""
    style: str
    level: int = 0
    """1 to 6 for the tags that have one."""
    owns_scope: bool = False
    """It names the whole of its scope, whatever headings that holds."""


def find_headings(page: Page, records: Sequence[Span]) -> list[Heading]:
    """In page order. `records` are the spans that headings are looked for between."""
    starts = [start for start, _ in records]

    def is_free(box: Box) -> bool:
        index = bisect_right(starts, page.first_word(box)) - 1
        return index < 0 or records[index][1] <= page.first_word(box)

    regions = {CONTENT, SUBCATEGORIES} | {page.box_around(*span).region for span in records[:200]} - {CLUTTER}
    tagged = [
        Heading(name, box.start, scope_of(box, starts), box.tag, int(box.tag[1]))
        for box in page.boxes
        if box.tag in HEADINGS and is_free(box) and (name := name_of(page, box))
        if box.region in regions or scope_of(box, starts).region in regions
    ]
    styled = list(_styled(page, records, starts))
    alike = Counter(heading.style for heading in styled)
    # What stands above nearly every record is a part of the records.
    most = max(4, 0.6 * len(records))
    styled = [each for each in styled if each.owns_scope or _least(each) <= alike[each.style] <= most]
    return sorted([*_tabs(page, starts), *tagged, *styled], key=lambda heading: heading.start)


def name_of(page: Page, heading: Box) -> str:
    """Its text, or that which stands in for a picture of it."""
    return category_name(page.text_of(heading) or next(heading.element.iter("img"), heading.element).get("alt", ""))


def _least(heading: Heading) -> int:
    """How often a style must occur to be a heading's. Large type speaks for itself."""
    return 1 if " font" in heading.style else 2


def _styled(page: Page, records: Sequence[Span], starts: Sequence[int]) -> Iterator[Heading]:
    floor = 0
    for start, end in records:
        follows_heading = False
        for line in list(page.lines(max(floor, start - 2000), start))[-_LINES_ABOVE:]:
            box = page.box_around(*line)
            if any(up.tag in HEADINGS for up in box.upward(4)):
                follows_heading = True
            elif heading := _as_heading(page, line, box, starts, follows_heading):
                yield heading
        floor = end


def _as_heading(page: Page, line: Span, box: Box, starts: Sequence[int], follows_heading: bool) -> Heading | None:
    text = page.text[slice(*line)]
    name = _more_link_title(page, box) or category_name(text)
    if not letters_in(name) or len(name) > _LONGEST_NAME:
        return None
    scope = next((up for up in box.upward(30) if up.end > starts[bisect_left(starts, line[1])]), box)
    around = [up for up in box.upward(6) if not up.holds(scope)]
    if any(_ASIDE.search(up.kind) for up in box.upward(3)):
        return None
    opens_scope = page.first_word(scope) == line[0]
    if any(up.tag in _CAPTIONS for up in around) or (opens_scope and scope.tag in ("li", "tr")):
        # In "<b>Maps</b> (mostly free)", the rest is a remark.
        bold = next((up for up in page.box_around(line[0], line[0] + 1).upward(2) if up.tag in EMPHASIS), None)
        name = (bold and category_name(page.text_of(bold))) or name
        return Heading(name, scope.start, scope, scope.tag, owns_scope=True) if opens_scope else None
    if _SENTENCE.search(name) or len(name.split()) > _MOST_WORDS or any(up.tag in ("a", "button") for up in around):
        return None
    row = next((up for up in around if up.tag == "tr"), None)
    if row and len(list(page.lines(row.start, row.end))) > 1:
        return None
    marks = [up.tag for up in around if up.tag in EMPHASIS | {"dt", "tr"} or _is_styled(up)]
    marks += _MARK.findall(page.text[line[0]])
    following = page.box_around(*next(page.lines(line[1], len(page.text)), line))
    introduces_list = any(up.tag in _LISTS and up.start >= line[1] for up in following.upward(6))
    held = bisect_left(starts, scope.end) - bisect_left(starts, line[1])
    opens_group = opens_scope and scope.tag in ("div", "section", "td", "dl") and held > 1
    # A plain line under a heading describes its section, unless it is as short as a label.
    may_be_plain = not follows_heading or (text.endswith((":", "：")) and len(name.split()) < 3 and len(name) < 20)
    if (
        marks
        or _more_link_title(page, box)
        or (may_be_plain and (opens_group or (introduces_list and not _is_in_item(around))))
    ):
        return Heading(name, line[0], scope, " ".join([box.kind, *marks]))
    return None


def _more_link_title(page: Page, box: Box) -> str:
    return page.links[box.first_link].title if box.links == 1 and page.links[box.first_link].internal else ""


def _is_in_item(boxes: Sequence[Box]) -> bool:
    return any(box.tag in ("li", "dd", "td") for box in boxes)


def _is_styled(box: Box) -> bool:
    element = box.element
    is_large = box.tag == "font" and element.get("size", "").strip() in ("4", "5", "6", "7", "+1", "+2", "+3")
    is_bold = "bold" in element.get("style", "") + element.get("class", "")
    return (
        is_large or is_bold or element.get("role") == "heading" or bool(_TITLE_CLASS.search(box.kind[len(box.tag) :]))
    )


def _tabs(page: Page, starts: Sequence[int]) -> Iterator[Heading]:
    named = panels_of(page)
    held = {panel: starts[bisect_left(starts, panel.start) : bisect_left(starts, panel.end)][:2] for panel in named}
    siblings_of = Counter(panel.parent for panel in named if held[panel])
    names = {panel: category_name(page.text_of(control)) for panel, control in named.items() if held[panel]}
    uses = Counter(names.values())
    for panel, name in names.items():
        marks = f"{panel.element.get('class')} {panel.element.get('role')}".replace("table", "")
        is_tab = "tab" in marks or named[panel].tag != "a"
        # A table of contents names a section only where that has no heading of its own.
        is_unnamed = len(held[panel]) > 1 and page.first_word(panel) >= held[panel][0]
        if name and uses[name] == 1 and siblings_of[panel.parent] > 1 and (is_tab or is_unnamed):
            yield Heading(name, panel.start, panel, "tab", owns_scope=True)
