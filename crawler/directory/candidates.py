"""Which of a page's links into its own site lead to categories."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from crawler.directory.boilerplate import boilerplate_links
from crawler.directory.contents import Contents
from crawler.directory.markup import Link
from crawler.directory.menus import fullest_first, nested_under_page, with_siblings
from crawler.directory.page import Page
from crawler.directory.position import Position
from crawler.directory.reading import Listing
from crawler.directory.regions import BREADCRUMB, CLUTTER, CONTENT, CROSS_REFERENCE, MENU, SUBCATEGORIES
from crawler.directory.vocabulary import CATEGORY_WORD

_FEW_LISTINGS, _SIDEBAR = 12, 8
_SYMLINK = re.compile(r"[@＠]\s*(?:[(（]?[\d,]+[)）]?)?$")


@dataclass
class Candidates:
    """`children` claim to lie below this page; `others` may be categories somewhere else."""

    children: list[Link]
    others: list[Link]
    details: list[tuple[Link, Listing]] = field(default_factory=list)
    """These are no categories, but may be listings that have a details page."""


def guess_candidates(at: Position, taken: set[Link], found: Contents, has_index: bool) -> Candidates:
    """`has_index` says that another page lists the categories."""
    page, here, has_listings = at.page, at.here, bool(found.listings)
    taken = taken | found.companions | set(found.targets) | boilerplate_links(page)
    links = [link for link in _usable(at, page.links) if link.internal and link not in taken]
    links = [link for link in links if link.region not in (CLUTTER, BREADCRUMB) or page.is_counted(link)]
    proper = [link for link in links if not _is_symlink(page, link) and link.region != CROSS_REFERENCE]
    is_inner = bool(at.place.path or at.trail.above)
    content = [
        link
        for link in proper
        if link.region in (CONTENT, SUBCATEGORIES) or (is_inner and here.steps and link.address.is_below(here))
    ]
    children = _children(at, content, has_listings)
    menus = [link for link in proper if link.region == MENU]
    if not is_inner:
        children = _with_menus(at, children, menus, found)
    elif at.place.path or has_listings or not (filters := _filters(at, menus, children)):
        children += nested_under_page(at, menus)
    else:
        children = filters
    if has_index:
        children = [link for link in children if _is_marked(page, link)]
    if not at.place.path:
        children = _without_tags(children, has_index)
    shapes = {link.address.shape for link in children} | ({here.shape} if is_inner or here.query else set())
    chosen = set(children)
    others = [
        link
        for link in links
        if link not in chosen
        and (at.trail.above or link.region != MENU)
        and (link.address.shape in shapes or (link.region != MENU and _may_be_elsewhere(at, link)))
    ]
    rest = [
        link for link in content if link in found.teasers and link not in chosen and link.address.shape not in shapes
    ]
    details = _details(at, rest, found, bool(children))
    entries = {link.address for link, _ in details}
    return Candidates(children, [link for link in others if link.address not in entries], details)


def _with_menus(at: Position, children: list[Link], menus: list[Link], found: Contents) -> list[Link]:
    """A start page's categories are in its menus where those show more signs of it than its content does."""
    page, menus = at.page, fullest_first(at.page, menus)
    if len(children) > 1 and any(_is_marked(page, link) for link in children):
        return children
    # A blog's page of links has the blog's categories beside it.
    if len(found.listings) > _FEW_LISTINGS:
        tags = {link.address for link in found.companions}
        menus = [link for link in menus if link.address.is_below(at.here) or link.address in tags]
    families = _families([link for link in menus if _is_marked(page, link)]).values()
    marked = _children(at, [link for family in families if len(family) > 1 for link in family], False)
    if len(marked) > (2 if children else 0):
        return with_siblings(marked, menus)
    plain = _children(at, menus, False)
    is_sidebar = len(plain) >= _SIDEBAR and all(link.address.is_below(at.here) for link in plain)
    if is_sidebar or (not found.listings and len(plain) > 2 * len(children)):
        return plain + children
    return children


def _without_tags(links: list[Link], has_index: bool) -> list[Link]:
    """Tags stand in for categories only where a site has none."""
    folders = {link: (link.address.steps[-2:-1] or ("",))[0].lower() for link in links}
    has_categories = has_index or any(folder.startswith("categor") for folder in folders.values())
    return [link for link in links if not (has_categories and folders[link] in ("tag", "tags"))]


def _filters(at: Position, menus: list[Link], children: list[Link]) -> list[Link]:
    """The categories of a start page that is one section of its site: in a menu, and unlike it and the pages above."""
    if any(_is_marked(at.page, link) for link in children):
        return []
    level = {at.here.shape, *(link.address.shape for link in at.trail.above)}
    marked = [
        link for link in fullest_first(at.page, menus) if link.address.shape not in level and _is_marked(at.page, link)
    ]
    return [link for family in _families(marked).values() if len(family) > 2 for link in family]


def _details(at: Position, links: list[Link], found: Contents, has_children: bool) -> list[tuple[Link, Listing]]:
    """Records that look like entries, where they outnumber the page's listings."""
    details, pictured = [], {link.address for link in at.page.links if link.has_picture}
    for family in _families([link for link in links if not at.page.is_counted(link)]).values():
        shown = [link for link in family if found.teasers[link].description or link.title or link.address in pictured]
        repeated = [link for link in family if link in found.repeated]
        is_rich = len(shown) > len(family) / 2 and (len(repeated) > 1 or (at.place.path and not has_children))
        # Bare names at the top of a site are its sections.
        is_index = len(repeated) > 4 and not has_children and family[0].address.shape != ("*",)
        if (is_rich or is_index) and len(family) > len(found.listings):
            details += family
    return [(link, found.teasers[link]) for link in details]


def chosen_candidates(at: Position, links: list[Link], found: Contents) -> Candidates:
    """Sort the links that a profile selected."""
    links = _usable(at, links)
    proper = [link for link in links if not _is_symlink(at.page, link)]
    below = [link for link in proper if link.address.is_below(at.here)]
    chosen = set(below if (below and at.here.steps) or at.mirrors_tree else proper)
    children, others = [link for link in links if link in chosen], [link for link in links if link not in chosen]
    return Candidates(children, others, _details(at, _usable(at, list(found.teasers)), found, bool(children)))


def _usable(at: Position, links: list[Link]) -> list[Link]:
    behind = {at.here, at.start, at.page.address, *(link.address for link in at.trail.above)}
    return [
        link
        for link in links
        if link.name
        and (link.text or link.has_picture or link.title or link.box.tag == "area")
        and link.address not in behind
        and not link.address.is_file
        and (link.address.query or not at.here.is_below(link.address))
    ]


def _children(at: Position, links: list[Link], has_listings: bool) -> list[Link]:
    page, here = at.page, at.here
    below = [link for link in links if link.address.is_below(here)]
    is_host_of_its_own = here.server != at.start.server and not here.query
    if (below and (here.steps or is_host_of_its_own)) or at.mirrors_tree:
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
    return link.region == SUBCATEGORIES or at.page.is_counted(link) or is_narrower


def _may_be_elsewhere(at: Position, link: Link) -> bool:
    is_cross_reference = link.region == CROSS_REFERENCE or _is_symlink(at.page, link)
    # A folder is a category only where the folders above are; elsewhere every page has such an address.
    has_folders = at.mirrors_tree or len(at.here.steps) - len(at.start.steps) == len(at.place.path)
    looks_the_part = (has_folders and link.url.endswith(("/", "/index.html"))) or at.page.is_counted(link)
    return at.is_in_start_folder(link.address) and (is_cross_reference or bool(at.place.path and looks_the_part))


def _families(links: list[Link]) -> dict[tuple[str, ...], list[Link]]:
    families = defaultdict(list)
    for link in links:
        families[link.address.shape].append(link)
    return families


def _is_marked(page: Page, link: Link) -> bool:
    return link.region == SUBCATEGORIES or page.is_counted(link) or bool(CATEGORY_WORD.search(link.address.words))


def _likeliest(page: Page, links: list[Link]) -> list[Link]:
    """Where some kinds of address are plainly categories, the other kinds are articles and the like."""
    depth = len(page.address.steps)
    families = _families(links)
    # Tiles of one template are all categories, whatever each one counts.
    tiles = {link.attribute("class") for link in links if page.is_counted(link) and "\n" in link.raw} - {""}
    counted = {link.address.shape for link in links if page.is_counted(link) or link.attribute("class") in tiles}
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
