"""Categories that only a menu or sidebar shows, as in the themes of site generators."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from crawler.directory import vocabulary
from crawler.directory.contents import teasers_of
from crawler.directory.markup import MOST_DEPTH, Box, Link
from crawler.directory.page import Page
from crawler.directory.position import Position
from crawler.directory.reading import Listing
from crawler.directory.records.finding import find_records
from crawler.directory.regions import CONTENT, MENU
from crawler.directory.wording import bare


def category_indexes(at: Position) -> list[Link]:
    """A start page's links to "All categories", which is one more page of it."""
    links = () if at.place.path or at.place.page > 1 or at.trail.above else at.page.links
    return [
        link
        for link in links
        if link.internal and link.address.is_below(at.here) and vocabulary.CATEGORIES.fullmatch(bare(link.text))
    ]


def fullest_first(page: Page, links: Sequence[Link]) -> list[Link]:
    """One link for each address. A row of tabs repeats a few of the sidebar's links under other names."""
    menus: dict[Box, list[Link]] = defaultdict(list)
    for link in links:
        menus[[box for box in link.box.upward(MOST_DEPTH) if box.region != CONTENT or box is link.box][-1]].append(link)
    first = {link.address: link for menu in sorted(menus.values(), key=len) for link in reversed(menu)}
    first |= {link.address: link for link in reversed(links) if page.is_counted(link)}
    return [link for link in links if first[link.address] is link]


def with_siblings(chosen: Sequence[Link], links: Sequence[Link]) -> list[Link]:
    """Those of `links` that are items of one list with several of `chosen`, or of a list inside it."""
    counts: dict[Box | None, int] = defaultdict(int)
    for link in chosen:
        counts[_list_of(link)] += 1
    lists = [box for box, count in counts.items() if box and count > 1][:50]
    wanted = set(chosen)
    return [link for link in links if link in wanted or any(box.holds(link.box) for box in lists)]


def nested_under_page(at: Position, links: Sequence[Link]) -> list[Link]:
    """Some sidebars show a category's children only on its own page."""
    own = [link for link in at.page.links if link.address == at.here and link.region != CONTENT]
    items = [item for link in own[:10] if (item := next((up for up in link.box.upward(4) if up.tag == "li"), None))]
    return [link for link in links if any(item.holds(link.box) for item in items)]


def menu_teasers(at: Position, children: Sequence[Link], name: str) -> dict[Link, Listing]:
    """The labels in a sidebar group its links as headings do."""
    links = sorted({link for link in children if link.region == MENU}, key=lambda link: link.number)
    shown = teasers_of(at.page, at.place, find_records(at.page, links), [name])
    return {link: replace(each, description="") for link, each in shown.items()}


def _list_of(link: Link) -> Box | None:
    return next((box for box in link.box.upward(5) if box.tag in ("ul", "ol")), None)
