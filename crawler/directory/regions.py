"""Which part of the page each link is in, going by markup and by labels such as "See also"."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from string import digits

from crawler.directory import vocabulary
from crawler.directory.markup import HEADINGS, Box, Link
from crawler.directory.page import Page
from crawler.directory.wording import squeezed

CONTENT = ""
MENU = "menu"  # sidebars too: no listings, but sometimes the only way to the categories
CLUTTER = "clutter"
CROSS_REFERENCE = "cross-reference"
BREADCRUMB = "breadcrumb"
SUBCATEGORIES = "subcategories"

_BY_NAME = [
    (region, re.compile(rf"(?<![a-z])(?<!has-)(?<!with-)(?<!no-)(?:{words})(?![a-z])"))
    for region, words in [
        (BREADCRUMB, r"bread-?crumbs?(?:list)?|crumbs?|pankuzu|topic-?path"),
        (CROSS_REFERENCE, r"see-?also|related(?!-(?:links|sites))"),
        (
            CLUTTER,
            r"footer|foot|contentinfo|copyright|ads?|adverts?|advertisement|adsense|sponsor(?:s|ed)?|promo",
        ),
        (CLUTTER, r"share|sharing|social|sns|cookies?|(?:lang|language)-(?:switch|select)\w*|sort|sorting"),
        (SUBCATEGORIES, r"sub-?cat(?:s|egory|egories)?"),
        (MENU, r"widget-area|(?<![\w-])widget(?![\w-])|side-?col(?:umn)?|site-header|global-header|top-?bar"),
        (MENU, r"g?nav|navi|navbar|navigation|menu|side|side-?bar|complementary|masthead|toolbar|blogroll"),
    ]
]
_BY_TAG = {"nav": MENU, "aside": MENU, "header": MENU, "footer": CLUTTER, "address": CLUTTER}
_BY_LABEL = [
    (region, re.compile(rf"(?:^|\t)[ \[【(（■●◆▼★]*{words.pattern}[ \d]*(?:[:：\]】)）\t]|$)", re.I | re.M))
    for region, words in [
        (CROSS_REFERENCE, vocabulary.CROSS_REFERENCE_LABEL),
        (CLUTTER, vocabulary.ADVERT_LABEL),
        (CLUTTER, vocabulary.CREDIT_LABEL),
        (MENU, vocabulary.HIGHLIGHTS_LABEL),
        (SUBCATEGORIES, vocabulary.SUBCATEGORY_LABEL),
    ]
]
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|_+")


def mark_regions(page: Page, own_name: str) -> None:
    wrappers = {up for box in page.boxes if box.tag in ("main", "h1") for up in box.upward(30)}
    # A page has one header, menu or footer; where every card has its own, they are parts of the cards.
    outward = Counter(
        (box.kind, box.depth) for box in page.boxes if box.links and not page.links[box.first_link].internal
    )
    # Some themes mark a whole box of tabs as navigation, panels and all.
    tabbed = {up for box in page.boxes if box.element.get("role") == "tabpanel" for up in box.upward(3)}
    for box in page.boxes:
        inherited = box.parent.region if box.parent else CONTENT
        own = _region_of(page, box, box in wrappers) if box.links else CONTENT
        if own == MENU and (outward[box.kind, box.depth] > 3 or box in tabbed):
            own = CONTENT
        box.region = own if own and inherited in (CONTENT, MENU, SUBCATEGORIES) else inherited
    outbound = [link for link in page.links if not link.internal and link.box.region == CONTENT]
    sponsored = {link for link in page.links if "sponsored" in link.attribute("rel")}
    # Some directories earn from most of their listings.
    adverts = sponsored if len(sponsored) <= len(outbound) / 2 else set()
    for link in page.links:
        link.region = CLUTTER if link in adverts else link.box.region
    starts = [link.box.start for link in page.links]
    for region, pattern in _BY_LABEL:
        done = 0
        for label in pattern.finditer(page.text):
            first = bisect_left(starts, label.end())
            in_link = first > 0 and page.links[first - 1].box.end > label.start() + 1
            # A category may well be called "Sponsors" or 広告.
            is_name = label[0].strip() == own_name
            if done <= first < len(starts) and not in_link and not is_name and _is_label(page, label, region, first):
                for link in _introduced(page, label, page.links[first]):
                    link.region = region if link.region in (CONTENT, MENU, SUBCATEGORIES) else link.region
                    done = link.number + 1


def _is_label(page: Page, label: re.Match[str], region: str, first: int) -> bool:
    """Not a column's head, nor a heading such as "Other languages" over links to other sites."""
    tags = {box.tag for box in page.box_around(label.start() + 1, label.start() + 2).upward(2)}
    return "th" not in tags and not (region == CROSS_REFERENCE and tags & HEADINGS and not page.links[first].internal)


def rows_of(page: Page, links: Iterable[Link]) -> list[list[Link]]:
    """Links that a reader sees as one row or one list."""
    rows: dict[object, list[Link]] = defaultdict(list)
    for link in links:
        if page.shares_line(link):
            rows[link.line].append(link)
        else:
            holder = next((box for box in link.box.upward() if box.links > 1), None)
            rows[holder, page.next_divider(link.box.end)].append(link)
    return list(rows.values())


def _region_of(page: Page, box: Box, is_wrapper: bool) -> str:
    if box.tag in ("html", "body", "main"):
        return CONTENT
    # A feedback or subscription box; a larger form may wrap the whole page.
    if box.tag == "form" and box.links < 3 and box.end - box.start < len(page.text) / 2 and not is_wrapper:
        return CLUTTER
    marks = " ".join(box.element.get(name, "") for name in ("class", "role", "aria-label", "itemtype"))
    if (identifier := box.element.get("id")) and not _is_slug(page, box, identifier):
        marks += f" {identifier}"
    marks, named = _named_region(marks[:400])
    is_masthead = "header" in marks.split() or box.element.get("role") == "banner"
    tagged = _BY_TAG.get(box.tag, MENU if is_masthead else CONTENT)
    if named == BREADCRUMB and box.links <= 15:
        return named
    # A class such as "sidebar-left" on a box around most of the page describes the layout.
    if is_wrapper or named == BREADCRUMB or (box.end - box.start > 0.7 * len(page.text) and box.links > 3):
        named = CONTENT
    is_card_part = "foot" in f"{box.tag} {marks}" or box.tag in ("header", "address") or is_masthead
    if is_card_part and ("card" in marks or any(up.tag in ("article", "li") for up in box.upward(4))):
        return CONTENT
    return named or tagged


@lru_cache(maxsize=4096)
def _named_region(marks: str) -> tuple[str, str]:
    marks = _CAMEL_HUMP.sub("-", marks).lower()
    return marks, next((region for region, pattern in _BY_NAME if pattern.search(marks)), CONTENT)


def _is_slug(page: Page, box: Box, identifier: str) -> bool:
    """Generators make a section's id from its heading, which may well say "Ad blockers" or "Navigation"."""
    start, end = next(page.lines(box.start, box.end), (0, 0))
    words, slug = (squeezed(each[:200]).strip(digits) for each in (page.text[start:end], identifier))
    return box.tag not in _BY_TAG and words == slug


def _introduced(page: Page, label: re.Match[str], first: Link) -> Iterable[Link]:
    """The links that a label stands over: the rest of its line, or the list or box that follows."""
    if len(page.text[label.end() : min(first.box.start, label.end() + 400)].strip()) > 60:
        return
    end = page.next_divider(first.box.end)
    following = [box for box in first.box.upward() if box.start >= label.end()][-1]
    holder = following.parent
    if "\n" not in page.text[label.end() : first.box.start]:
        end = min(end, first.box.end + len(page.after(first)))
    elif following.tag in ("ul", "ol", "dl", "table") or following.links > 1:
        end = min(end, following.end)
    elif holder and holder.tag != "body" and label.start() - holder.start < 12:
        end = min(end, holder.end)
    elif following is not first.box:
        end = min(end, following.end)
    for number in range(first.number, len(page.links)):
        link = page.links[number]
        if link.box.start >= end or link.internal != first.internal:
            return
        yield link
