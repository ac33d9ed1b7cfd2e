"""Which of a page's links into its own site lead to categories."""

import re
from collections import defaultdict
from dataclasses import dataclass

from crawler.directory import vocabulary
from crawler.directory.addresses import Address
from crawler.directory.page import Link, Page
from crawler.directory.reading import Place
from crawler.directory.trail import Trail
from crawler.directory.wording import category_name, is_counted, letters_in
from crawler.directory.zones import (
    BREADCRUMB,
    CLUTTER,
    CONTENT,
    CROSS_REFERENCE,
    MENU,
    SUBCATEGORIES,
    rows_of,
)

_SYMLINK = re.compile(r"[@＠]\s*(?:[(（]?[\d,]+[)）]?)?$")


@dataclass(frozen=True)
class Position:
    """A page, and what is known about where it stands. `here` is its category's address."""

    page: Page
    place: Place
    trail: Trail
    here: Address
    start: Address


@dataclass
class Candidates:
    """`children` claim to lie below this page; `others` are categories somewhere else."""

    children: list[Link]
    others: list[Link]


def name_of(link: Link) -> str:
    return category_name(link.raw or link.caption)


def guess_candidates(at: Position, taken: set[Link], has_listings: bool) -> Candidates:
    page, here = at.page, at.here
    housekeeping = _housekeeping(page)
    links = [link for link in _usable(at, page.links) if link not in taken and link not in housekeeping]
    links = [link for link in links if link.zone not in (CLUTTER, BREADCRUMB) or _counted(page, link)]
    content = [link for link in links if link.zone in (CONTENT, SUBCATEGORIES) or _is_inside(link, here)]
    children = _children(at, [link for link in content if not _is_cross_reference(page, link)], has_listings)
    if not children and not at.place.path and not at.trail.above and not has_listings:
        children = _children(at, [link for link in links if link.zone == MENU], has_listings)
    chosen = set(children)
    shapes = {link.address.shape for link in children} | (
        {here.shape} if at.place.path or here.query else set()
    )
    others = [
        link
        for link in links
        if link not in chosen
        and (link.address.shape in shapes or (link.zone != MENU and _may_be_elsewhere(at, link)))
    ]
    return Candidates(children, others)


def chosen_candidates(at: Position, links: list[Link]) -> Candidates:
    """Sort the links that a profile selected."""
    links = _usable(at, links)
    proper = [link for link in links if not _is_symlink(at.page, link)]
    below = [link for link in proper if link.address.is_below(at.here)]
    chosen = set(below if below or _mirrors_tree(at) else proper)
    return Candidates(
        [link for link in links if link in chosen], [link for link in links if link not in chosen]
    )


def _usable(at: Position, links: list[Link]) -> list[Link]:
    behind = {at.here, at.start, at.page.address, *(link.address for link in at.trail.above)}
    return [
        link
        for link in links
        if link.address not in behind
        and not (link.internal and not link.address.query and at.here.is_below(link.address))
        and not link.address.is_file
        and name_of(link)
    ]


def _children(at: Position, links: list[Link], has_listings: bool) -> list[Link]:
    page, here = at.page, at.here
    links = [link for link in links if link.internal]
    below = [link for link in links if link.address.is_below(here)]
    if below and here.steps:
        return _likeliest(page, below)
    if at.place.path:
        if _mirrors_tree(at):
            return below
        return [link for link in links if link.address.shape == here.shape or _is_announced(at, link)]
    if not here.steps and not here.query:
        return _likeliest(page, links)
    if _mirrors_tree(at):
        return []
    # The start page has nothing below it by address, so its neighbours need some evidence.
    families = _families(links).values()
    is_hub = not has_listings and not at.trail.above
    kept = {
        link
        for family in families
        if _is_marked(page, family) or (is_hub and len(family) > 1)
        for link in family
    }
    if at.trail.above or here.query:
        kept.update(link for link in links if link.address.shape == here.shape)
    return [link for link in links if link in kept]


def _mirrors_tree(at: Position) -> bool:
    return at.trail.follows_folders and at.here.is_below(at.trail.above[-1].address)


def _is_announced(at: Position, link: Link) -> bool:
    """A subcategory whose address is of another kind than its parent's, as /sub.php is to /cat.php."""
    if (
        not link.address.query
        and len(link.address.steps) > len(at.start.steps) + 1
        and _may_be_elsewhere(at, link)
    ):
        return link.zone == SUBCATEGORIES and any(map(str.isdecimal, link.address.words))
    return (
        link.zone == SUBCATEGORIES
        or _counted(at.page, link)
        or set(link.address.query) > set(at.here.query) > set()
    )


def _may_be_elsewhere(at: Position, link: Link) -> bool:
    if not link.internal or link.address.query or not link.address.is_below(at.start):
        return False
    is_by_folder = len(at.here.steps) - len(at.start.steps) >= len(at.place.path) > 0 and not at.here.query
    return is_by_folder and not vocabulary.CATEGORY_WORD.fullmatch(at.here.steps[len(at.start.steps)])


def _families(links: list[Link]) -> dict[tuple[str, ...], list[Link]]:
    families = defaultdict(list)
    for link in links:
        families[link.address.shape].append(link)
    return families


def _is_marked(page: Page, family: list[Link]) -> bool:
    return any(
        link.zone == SUBCATEGORIES
        or _counted(page, link)
        or vocabulary.CATEGORY_WORD.search(link.address.words)
        for link in family
    )


def _likeliest(page: Page, links: list[Link]) -> list[Link]:
    """Where some kinds of address are plainly categories, the other kinds are articles and the like."""
    depth = len(page.address.steps)
    families = _families(links)
    counted = {shape for shape, family in families.items() if any(_counted(page, link) for link in family)}
    named = {shape for shape in families if vocabulary.CATEGORY_WORD.search(" ".join(shape[depth:]))}
    plain = counted or {shape for shape in named if len(families[shape]) > 1}
    if not plain:
        return links
    branches = {
        link.address.steps[: depth + 1]
        for shape in plain
        for link in families[shape]
        if not link.address.query
    }
    return [
        link for link in links if link.address.shape in plain or link.address.steps[: depth + 1] in branches
    ]


def _counted(page: Page, link: Link) -> bool:
    return is_counted(link.raw, page.after(link))


def _is_inside(link: Link, here: Address) -> bool:
    return len(here.steps) > 0 and link.zone == MENU and link.address.is_below(here) and len(here.steps) > 1


def _is_symlink(page: Page, link: Link) -> bool:
    return bool(_SYMLINK.search(link.text)) or page.after(link).lstrip().startswith(("@", "＠"))


def _is_cross_reference(page: Page, link: Link) -> bool:
    return link.zone == CROSS_REFERENCE or _is_symlink(page, link)


def _housekeeping(page: Page) -> set[Link]:
    """Links such as "Add a site", and whole rows that are mostly such links."""
    found: set[Link] = set()
    for row in rows_of(page, (link for link in page.links if link.internal)):
        uncounted = [link for link in row if not _counted(page, link)]
        sure = {link for link in uncounted if _is_housekeeping(page, link)}
        maybe = {link for link in uncounted if vocabulary.MAYBE_HOUSEKEEPING.fullmatch(link.caption)}
        # A category called "News" lives at .../News/, below the page that lists it.
        doubtful = {link for link in maybe if not _is_namesake_folder(page, link)}
        is_menu = len(sure | maybe) >= len(row) / 2 and bool(sure or doubtful)
        is_one_line = row[0].line == row[-1].line
        found.update(uncounted if is_menu and is_one_line else sure | doubtful if is_menu else sure)
    return found


def _is_namesake_folder(page: Page, link: Link) -> bool:
    in_list = any(box.tag in ("li", "td", "dt") for box in link.box.upward(3))
    return (
        in_list
        and (link.address.is_below(page.address) or link.address.shape == page.address.shape)
        and "." not in link.url.rpartition("/")[2].partition("?")[0]
    )


def _is_housekeeping(page: Page, link: Link) -> bool:
    if link.attribute("hreflang") or vocabulary.HOUSEKEEPING.fullmatch(link.caption.strip(" []<>«»←→↑▲.…")):
        return True
    own = [step for step in link.address.steps if step not in page.address.steps]
    actions = [
        p.partition("=")[2] for p in link.address.query if p.startswith(("action=", "mode=", "do=", "act="))
    ]
    spelt = name_of(link).lower()
    if any(vocabulary.HOUSEKEEPING_STEP.fullmatch(word) and word.lower() != spelt for word in own + actions):
        return True
    return (
        letters_in(page.before(link)) > 20
        and letters_in(page.after(link)) > 0
        and not link.address.is_below(page.address)
    )
