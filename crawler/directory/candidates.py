"""Which of a page's links into its own site lead to categories."""

import re
from collections import defaultdict
from dataclasses import dataclass

from crawler.directory.housekeeping import housekeeping_links
from crawler.directory.markup import Link
from crawler.directory.page import Page
from crawler.directory.position import Position
from crawler.directory.vocabulary import CATEGORY_WORD
from crawler.directory.zones import BREADCRUMB, CLUTTER, CONTENT, CROSS_REFERENCE, MENU, SUBCATEGORIES

_SYMLINK = re.compile(r"[@＠]\s*(?:[(（]?[\d,]+[)）]?)?$")


@dataclass
class Candidates:
    """`children` claim to lie below this page; `others` may be categories somewhere else."""

    children: list[Link]
    others: list[Link]


def guess_candidates(at: Position, taken: set[Link], has_listings: bool) -> Candidates:
    page, here = at.page, at.here
    taken = taken | housekeeping_links(page)
    links = [link for link in _usable(at, page.links) if link.internal and link not in taken]
    links = [link for link in links if link.zone not in (CLUTTER, BREADCRUMB) or page.is_counted(link)]
    proper = [link for link in links if not _is_symlink(page, link) and link.zone != CROSS_REFERENCE]
    is_inner = bool(at.place.path or at.trail.above)
    content = [
        link
        for link in proper
        if link.zone in (CONTENT, SUBCATEGORIES) or (is_inner and here.steps and link.address.is_below(here))
    ]
    children = _children(at, content, has_listings)
    if not children and not is_inner:
        menus = [link for link in proper if link.zone == MENU]
        children = _children(at, [link for link in menus if not has_listings or _is_marked(page, link)], False)
    shapes = {link.address.shape for link in children} | ({here.shape} if is_inner or here.query else set())
    chosen = set(children)
    others = [
        link
        for link in links
        if link not in chosen
        and (at.trail.above or link.zone != MENU)
        and (link.address.shape in shapes or (link.zone != MENU and _may_be_elsewhere(at, link)))
    ]
    return Candidates(children, others)


def chosen_candidates(at: Position, links: list[Link]) -> Candidates:
    """Sort the links that a profile selected."""
    links = _usable(at, links)
    proper = [link for link in links if not _is_symlink(at.page, link)]
    below = [link for link in proper if link.address.is_below(at.here)]
    chosen = set(below if (below and at.here.steps) or at.mirrors_tree else proper)
    return Candidates([link for link in links if link in chosen], [link for link in links if link not in chosen])


def _usable(at: Position, links: list[Link]) -> list[Link]:
    behind = {at.here, at.start, at.page.address, *(link.address for link in at.trail.above)}
    return [
        link
        for link in links
        if link.name
        and link.address not in behind
        and not link.address.is_file
        and (link.address.query or not at.here.is_below(link.address))
    ]


def _children(at: Position, links: list[Link], has_listings: bool) -> list[Link]:
    page, here = at.page, at.here
    below = [link for link in links if link.address.is_below(here)]
    if (below and here.steps) or at.mirrors_tree:
        return _likeliest(page, below)
    if at.place.path:
        return [link for link in links if link.address.shape == here.shape or _is_announced(at, link)]
    if not here.steps and not here.query:
        return _likeliest(page, links)
    # The start page has nothing below it by address, so its neighbours need some evidence.
    is_hub = not has_listings and not at.trail.above
    shapes = {here.shape} if at.trail.above or here.query else set()
    for shape, family in _families(links).items():
        if any(_is_marked(page, link) for link in family) or (is_hub and len(family) > 1):
            shapes.add(shape)
    return _likeliest(page, [link for link in links if link.address.shape in shapes])


def _is_announced(at: Position, link: Link) -> bool:
    """A subcategory whose address is of another kind than its parent's, as /sub.php is to /cat.php."""
    address = link.address
    if not address.query and not any(step[0].isdecimal() for step in address.steps):
        return False
    is_narrower = address.steps == at.here.steps and set(address.query) > set(at.here.query) > set()
    return link.zone == SUBCATEGORIES or at.page.is_counted(link) or is_narrower


def _may_be_elsewhere(at: Position, link: Link) -> bool:
    is_cross_reference = link.zone == CROSS_REFERENCE or _is_symlink(at.page, link)
    looks_the_part = link.url.endswith(("/", "/index.html")) or at.page.is_counted(link)
    return at.is_in_start_folder(link.address) and (is_cross_reference or bool(at.place.path and looks_the_part))


def _families(links: list[Link]) -> dict[tuple[str, ...], list[Link]]:
    families = defaultdict(list)
    for link in links:
        families[link.address.shape].append(link)
    return families


def _is_marked(page: Page, link: Link) -> bool:
    return link.zone == SUBCATEGORIES or page.is_counted(link) or bool(CATEGORY_WORD.search(link.address.words))


def _likeliest(page: Page, links: list[Link]) -> list[Link]:
    """Where some kinds of address are plainly categories, the other kinds are articles and the like."""
    depth = len(page.address.steps)
    families = _families(links)
    counted = {shape for shape, family in families.items() if any(map(page.is_counted, family))}
    named = {shape for shape in families if CATEGORY_WORD.search(" ".join(shape[depth:]))}
    plain = counted or {shape for shape in named if len(families[shape]) > 1}
    folders = {link.address.steps for link in links if not link.address.query}
    # /Science/Topics/ is no sign that categories live in a folder called "topics".
    if not counted and any(link.address.steps[: depth + 1] in folders for s in plain for link in families[s]):
        return links
    kept = {link.address.steps for shape in plain for link in families[shape] if not link.address.query}
    return [
        link for link in links if not plain or link.address.shape in plain or link.address.steps[: depth + 1] in kept
    ]


def _is_symlink(page: Page, link: Link) -> bool:
    return bool(_SYMLINK.search(link.text)) or page.after(link).lstrip().startswith(("@", "＠"))
