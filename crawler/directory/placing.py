"""Gives each link to a further category page its path. The first link to an address decides, so none may mislead."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from crawler.directory.addresses import Address, address_of, name_from
from crawler.directory.candidates import Candidates
from crawler.directory.contents import Contents
from crawler.directory.grandchildren import holder_of, leaders_of
from crawler.directory.listings import bare_lists, fingerprint
from crawler.directory.markup import Link
from crawler.directory.position import Position
from crawler.directory.reading import MOST_CATEGORIES, Listing, Onward, Path, Place
from crawler.directory.wording import category_name

_MOST_PROMISES, _MOST_STRAYS = 200, 40
_DEEPEST = 10

_Promise = tuple[str, str, int]


def handed_down(at: Position, place: Place, name: str, found: Contents) -> Place:
    """What this page hands on to the pages that it leads to."""
    if not place.path and not place.start_name:
        place = replace(place, start_name=name, start_depth=len(at.trail.above))
    listed = {link for record in found.records for link in record.block.links}
    strays = [fingerprint(link) for link in found.targets if link not in listed]
    frames = list(bare_lists(found.records)) if not place.path and place.page == 1 else []
    # A frame is at the two ends of a page.
    known = dict.fromkeys([*place.strays, *frames[:4], *frames[-4:], *strays[:16], *strays[-16:]])
    return replace(
        place,
        shortcut=False,
        promised=(),
        strays=tuple(known)[:_MOST_STRAYS],
        teaser=None,
        is_reserved=False,
        also_in=(),
        details_only=False,
    )


def place_subcategories(
    at: Position, candidates: Candidates, here: Place, teasers: Mapping[Link, Listing]
) -> list[Onward]:
    """`here` is this page's corrected place. Proper links come first, so that they claim their addresses."""
    base = replace(here, page=1, parent=at.here.fingerprint)
    known = _categories_below(at, candidates)
    handed = _hand_down(known)
    shown = {link.address: replace(each, section=(*here.path, *each.section)) for link, each in teasers.items()}
    sections: dict[Address, dict[Path, None]] = defaultdict(dict)
    for link, each in teasers.items():
        sections[link.address][*here.path, *each.section] = None
    counted = {link.address for link in candidates.children if at.page.is_counted(link)}

    def below(address: Address, name: str) -> Place:
        teaser = shown.get(address)
        path = (*(teaser.section if teaser else here.path), name)
        if teaser is None or address in counted:
            return replace(base, path=path)
        also_in = tuple(section for section in sections[address] if section != teaser.section)
        return replace(base, path=path, teaser=teaser, also_in=also_in[: MOST_CATEGORIES - 1])

    onward = {
        address: Onward(
            known[address][0], replace(below(address, known[address][1]), promised=tuple(promised[:_MOST_PROMISES]))
        )
        for address, promised in handed.items()
    }
    # Each on its own, since a profile may put one record in several categories.
    details = []
    for link, each in candidates.details:
        teaser = replace(each, section=(*here.path, *each.section))
        place = replace(
            base, path=(*teaser.section, category_name(teaser.title) or "-"), teaser=teaser, details_only=True
        )
        details += [] if link.address in onward else [Onward(link.url, place)]
    for link in candidates.others:
        if link.address not in known and (path := _path_elsewhere(at, link, here.path)):
            onward.setdefault(link.address, Onward(link.url, replace(base, path=path, shortcut=True)))
    return [*onward.values(), *details]


def _categories_below(at: Position, candidates: Candidates) -> dict[Address, _Promise]:
    links: dict[Address, Link] = {}
    for link in candidates.children:
        if link.address not in links or (link.text and not links[link.address].text):
            links[link.address] = link
    leaders = leaders_of(at.page, links)
    known = {
        address: (link.url, link.name, leaders[address].fingerprint if address in leaders else 0)
        for address, link in links.items()
    }
    for promise in at.place.promised:
        known.setdefault(address_of(promise[0]), promise)
    for link in candidates.others:
        if link.address.is_below(at.here) and holder_of(link.address, links):
            known.setdefault(link.address, (link.url, link.name, 0))
    return known


def _hand_down(known: dict[Address, _Promise]) -> dict[Address, list[_Promise]]:
    """The subcategories, each with the deeper categories that it, or a page below it, should name."""
    by_fingerprint = {address.fingerprint: address for address in known}
    parents = {address: holder_of(address, known) or by_fingerprint.get(known[address][2]) for address in known}
    handed: dict[Address, list[_Promise]] = {address: [] for address in known if not parents[address]}
    for address, top in parents.items():
        for _ in range(_DEEPEST):
            top = top and (parents[top] or top)
        if top is not None and top in handed:
            handed[top].append(known[address])
    return handed


def _path_elsewhere(at: Position, link: Link, path: tuple[str, ...]) -> tuple[str, ...] | None:
    """A first guess at a cross-referenced category's path; None where following the link could misfile it."""
    address, depth = link.address, len(at.start.steps)
    steps, own = address.steps[depth:], at.here.steps[depth:]
    # Two names side by side in one folder say nothing about the tree.
    has_folders = len(own) == len(path) and (max(len(steps), len(own)) > 1 or not path)
    if not (has_folders and at.is_in_start_folder(address)):
        # Only the breadcrumb on arrival can tell where it belongs.
        may_be_inside = link.internal and (address.is_below(at.start) or not at.mirrors_tree)
        return (*path, link.name) if at.trail.above and may_be_inside else None
    shared = next((n for n, (a, b) in enumerate(zip(steps, own, strict=False)) if a != b), len(own))
    parents = (*path[:shared], *map(name_from, steps[shared:-1]))
    # Breadth first, a category no deeper than this one is already claimed, unless nothing else links to it.
    if len(steps) <= len(own) or at.trail.above or shared == len(own) == len(steps) - 1:
        return (*parents, link.name)
    folders_spell_names = bool(path) and tuple(map(name_from, own)) == path
    return (*parents, name_from(steps[-1])) if folders_spell_names else None
