"""Grouping outbound links into entries, one for each listed site."""

from collections import Counter
from dataclasses import dataclass, field

from crawler.directory import vocabulary
from crawler.directory.addresses import address_of
from crawler.directory.markup import HEADINGS, Box, Link
from crawler.directory.page import Page
from crawler.directory.wording import is_address, letters_in

_ITEMS = frozenset({"li", "tr", "article", "dt", "dd"})
_BRACKETS = ("(", "[", "（", "［")


@dataclass
class Entry:
    url: str
    links: list[Link]
    title: str = ""
    description: str = ""
    start: int = 0
    is_titled_by_text: bool = False
    # Links to the directory's own pages about this listing.
    companions: list[Link] = field(default_factory=list)

    @property
    def lead(self) -> Link:
        return next((link for link in self.links[:4] if is_title(link.text)), self.links[0])


def is_title(text: str) -> bool:
    return bool(text) and not is_address(text) and not vocabulary.VISIT.fullmatch(text.strip(" »›→>[]"))


def gather_entries(page: Page, targets: dict[Link, str]) -> list[Entry]:
    """Gather thumbnail, title and visible address into one entry, and drop the links in its description."""
    entries: list[Entry] = []
    repeats = Counter(link.caption for link in targets)
    for link, url in targets.items():
        last = entries[-1] if entries else None
        if last and address_of(url) == address_of(last.url):
            last.links.append(link)
            last.url = url if last.lead is link else last.url
        elif not last or not _share_an_item(last.links[-1], link):
            entries.append(Entry(url, [link]))
        elif last.url == last.lead.url and last.lead.internal and is_address(link.text):
            last.url = url
            last.links.append(link)
        elif not _is_secondary(page, link, last, repeats[link.caption]):
            entries.append(Entry(url, [link]))
    return entries


def item_of(link: Link) -> Box | None:
    return next((box for box in link.box.upward(6) if box.tag in _ITEMS), None)


def _share_an_item(first: Link, second: Link) -> bool:
    if first.line == second.line:
        return True
    one, other = item_of(first), item_of(second)
    if one and other and (one.tag, other.tag) == ("dt", "dd"):
        return other.links <= 3
    holder = next((box for box in second.box.upward(5) if box.start <= first.box.start < box.end), None)
    is_list = holder is None or holder.tag in ("body", "ul", "ol", "dl", "tbody")
    return not is_list and holder is not None and holder.links <= 6 and style_of(first) != style_of(second)


def _is_secondary(page: Page, link: Link, entry: Entry, repeats: int) -> bool:
    in_prose = letters_in(page.before(link)) >= 2 and link.box.start > entry.lead.box.end
    in_brackets = page.before(link).rstrip().endswith(_BRACKETS)
    under_heading = link.line != entry.lead.line and any(up.tag in HEADINGS for up in entry.lead.box.upward(3))
    is_bare = not any(up.tag in _ITEMS for up in link.box.upward(2))
    is_aside = in_brackets and not page.before(entry.lead).rstrip().endswith(_BRACKETS)
    return in_prose or is_aside or repeats > 1 or not link.text or (under_heading and is_bare)


def style_of(link: Link) -> tuple[str, ...]:
    """The markup around a link, less the emphasis that singles out some listings among their equals."""
    tags = [box.tag for box in link.box.upward(7) if box.tag not in ("b", "strong", "em", "i", "font")]
    return tuple(tags[:4])
