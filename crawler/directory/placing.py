"""Giving each category its true path, whichever link leads to it first."""

from dataclasses import replace

from crawler.directory.addresses import Address, address_of, name_from
from crawler.directory.candidates import Candidates, Position, name_of
from crawler.directory.page import HEADINGS, Link, Page
from crawler.directory.reading import Onward, Place
from crawler.directory.trail import heading_of
from crawler.directory.wording import letters_in

_MOST_PROMISES = 12
_EMPHASIS = HEADINGS | {"b", "strong", "big"}

Path = tuple[str, ...]


def why_outside(at: Position) -> str | None:
    if not at.place.path:
        return None
    if at.here.server != at.start.server and not at.place.parent:
        return "on another site"
    if at.place.page == 1 and (at.here == at.start or (at.start.is_below(at.here) and not at.here.query)):
        return "leads back to the start category or above it"
    if (
        at.place.start_depth
        and at.trail.above
        and _below_start(at) is None
        and not at.here.is_below(at.start)
    ):
        return "its breadcrumb does not pass through the start category"
    return None


def true_path(at: Position) -> Path:
    place, trail = at.place, at.trail
    if not place.path or place.page > 1:
        return place.path
    between = _below_start(at)
    if between is None:
        return place.path
    parent = trail.above[-1].address
    came_by_parent = parent.fingerprint == place.parent or between == place.path[:-1]
    if not place.shortcut and (came_by_parent or (len(between) < len(place.path) - 1 and not trail.name)):
        return place.path
    return (*between, trail.name or heading_of(at.page) or place.path[-1])


def place_subcategories(at: Position, candidates: Candidates, here: Place) -> list[Onward]:
    """`here` is this page's corrected place. Proper links come first, so that they claim their addresses."""
    base = replace(here, page=1, parent=at.here.fingerprint, shortcut=False, promised=())
    links: dict[Address, Link] = {}
    for link in candidates.children:
        if link.address not in links or (link.text and not links[link.address].text):
            links[link.address] = link
    leaders = _leaders(at.page, list(links.values()))
    children = {address: (link.url, name_of(link)) for address, link in links.items() if link not in leaders}
    promised = [(link.url, name_of(link)) for link in links.values() if link in leaders]
    promised += [
        (link.url, name_of(link))
        for link in candidates.others
        if link.address.is_below(at.here) and _holder(link.address, children)
    ]
    handed: dict[Address, list[tuple[str, str]]] = {address: [] for address in children}
    shortcuts: dict[Address, Onward] = {}
    for url, name in dict.fromkeys([*promised, *at.place.promised]):
        address = address_of(url)
        leader = leaders.get(links[address]) if address in links else None
        holder = _holder(address, children) or (leader.address if leader else None)
        if address in children:
            continue
        if holder in handed and len(handed[holder]) < _MOST_PROMISES:
            handed[holder].append((url, name))
        elif holder not in handed:
            shortcuts[address] = Onward(url, replace(base, path=(*here.path, name), shortcut=True))
    for link in candidates.others:
        is_settled = link.address in links or (
            link.address.is_below(at.here) and _holder(link.address, children)
        )
        if not is_settled and (path := _path_elsewhere(at, link, here.path)):
            shortcuts.setdefault(link.address, Onward(link.url, replace(base, path=path, shortcut=True)))
    proper = [
        Onward(url, replace(base, path=(*here.path, name), promised=tuple(handed[address])))
        for address, (url, name) in children.items()
    ]
    return [*proper, *shortcuts.values()]


def _below_start(at: Position) -> Path | None:
    """The breadcrumb's names between the start category and this page, if it passes through the start."""
    above, depth = at.trail.above, at.place.start_depth
    index = next((n for n in reversed(range(len(above))) if above[n].address == at.start), None)
    if index is None and depth < len(above):
        # The start may have two addresses, and a site's top is "Home" whatever its heading says.
        is_top = depth == 0 and not at.start.steps and not at.start.query and not above[0].address.steps
        index = depth if is_top or name_of(above[depth]) == at.place.start_name else None
    return None if index is None else tuple(name for link in above[index + 1 :] if (name := name_of(link)))


def _holder(
    address: Address, children: dict[Address, tuple[str, str]] | dict[Address, Link]
) -> Address | None:
    """The child whose folder holds `address`."""
    folders = (
        address._replace(steps=address.steps[:depth]) for depth in range(1, min(len(address.steps), 20))
    )
    return next((folder for folder in folders if folder in children), None)


def _leaders(page: Page, links: list[Link]) -> dict[Link, Link]:
    """Links to grandchildren, each with the child that it is shown under."""
    by_address = {link.address: link for link in links}
    leaders: dict[Link, Link] = {}
    leader = None
    for link in links:
        if holder := _holder(link.address, by_address):
            leaders[link] = by_address[holder]
        elif leader and link.address.shape == leader.address.shape and _is_shown_under(page, link, leader):
            leaders[link] = leader
        else:
            leader = link
    return leaders


def _is_shown_under(page: Page, link: Link, leader: Link) -> bool:
    item = next((box for box in leader.box.upward(4) if box.tag in ("li", "dt")), None)
    own = next((box for box in link.box.upward(4) if box.tag in ("li", "dd")), None)
    if (
        item
        and own
        and own is not item
        and (link.box.start < item.end or (item.tag, own.tag) == ("dt", "dd"))
    ):
        return True
    if (
        not _is_emphasised(leader)
        or _is_emphasised(link)
        or link.box.start > page.next_divider(leader.box.end)
    ):
        return False
    shared = next((box for box in link.box.upward() if box.start <= leader.box.start), None)
    is_heading = any(box.tag in HEADINGS for box in leader.box.upward(3))
    neighbours = page.links[max(link.number - 1, 0) : link.number + 2]
    in_row = link.line != leader.line and sum(other.line == link.line for other in neighbours) > 1
    in_cell = (
        shared is not None and shared.tag in ("td", "li", "p", "div") and shared.first_link == leader.number
    )
    return is_heading or in_row or (in_cell and letters_in(page.before(leader)) == 0)


def _is_emphasised(link: Link) -> bool:
    inside = any(child.tag in _EMPHASIS for child in link.box.element)
    return inside or any(box.tag in _EMPHASIS for box in link.box.upward(3))


def _path_elsewhere(at: Position, link: Link, path: Path) -> Path | None:
    """A first guess at a cross-referenced category's path; None where following the link could misfile it."""
    address, depth = link.address, len(at.start.steps)
    is_by_folder = (
        address.is_below(at.start) and not address.query and len(at.here.steps) - depth == len(path)
    )
    if not is_by_folder or (address.shape == at.here.shape and not at.here.is_below(at.start)):
        # With no folders to go by, only the breadcrumb on arrival can tell where it belongs.
        in_folders = at.trail.follows_folders or at.here.shape != address.shape
        is_inside = address.is_below(at.start) or not in_folders or not at.start.steps
        return (
            (*path, name_of(link))
            if (at.trail.above and is_inside) or not (path or in_folders or at.start.steps or at.start.query)
            else None
        )
    steps, own = address.steps[depth:], at.here.steps[depth:]
    shared = next((n for n, (a, b) in enumerate(zip(steps, own, strict=False)) if a != b), len(own))
    guess = (*path[:shared], *map(name_from, steps[shared:-1]), name_of(link))
    # Breadth first, a category no deeper than this one is already claimed, unless nothing else links to it.
    is_claimed = len(steps) <= len(own) or shared == len(own)
    if path and tuple(map(name_from, own)) == path and not is_claimed:
        return (*guess[:-1], name_from(steps[-1]))
    return guess if is_claimed or at.trail.above else None
