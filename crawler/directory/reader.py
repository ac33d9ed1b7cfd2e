"""Reading one category page: by a profile where it speaks, and by guessing elsewhere."""

from dataclasses import replace

from crawler.directory.addresses import address_of
from crawler.directory.candidates import chosen_candidates, guess_candidates
from crawler.directory.listings import Found, find_listings
from crawler.directory.markup import parse
from crawler.directory.page import Page
from crawler.directory.paging import Paging, find_paging
from crawler.directory.placing import place_subcategories
from crawler.directory.position import Position
from crawler.directory.profiles import Profile
from crawler.directory.reading import Listing, Onward, Place, Reading
from crawler.directory.selection import Selection, drop
from crawler.directory.trail import find_trail, heading_of, own_name, trail_from
from crawler.directory.wording import category_name
from crawler.directory.zones import mark_zones
from pipelines.urls import resolve, url_key

_MOST_STRAYS = 12


def read_category(html: str, url: str, place: Place, profile: Profile | None, encoding: str = "utf-8") -> Reading:
    """`url` is the address after redirects. `encoding` is the page's own, for its links' queries."""
    profile = profile or Profile()
    document = parse(html)
    drop(document, profile.ignore or "")
    page = Page(document, resolve(url) or url, encoding)
    selection = Selection(page)
    at = _locate(page, place, profile, selection)
    if at.here.server != at.start.server and profile.subcategories is None:
        return Reading(own_name(page, at.trail), place.path, outside="it is on another site")
    if reason := at.why_outside():
        return Reading(own_name(page, at.trail), place.path, outside=reason)

    path = at.true_path()
    name = path[-1] if path else place.start_name or own_name(page, at.trail)
    if not path and not place.start_name:
        place = replace(place, start_name=name, start_depth=len(at.trail.above))

    paging = _paging(page, place, profile, selection)
    taken = paging.links | set(at.trail.above)
    chosen = None if profile.subcategories is None else selection.links(profile.subcategories)
    if profile.listings is None:
        found = find_listings(page, name, taken | set(chosen or ()), place)
    else:
        found = Found(selection.listings(profile), set(selection.links(profile.listings)))
    if chosen is None:
        candidates = guess_candidates(at, taken | found.links, bool(found.listings))
    else:
        candidates = chosen_candidates(at, chosen)

    strays = tuple(dict.fromkeys([*place.strays, *found.strays]))[:_MOST_STRAYS]
    place = replace(place, path=path, shortcut=False, promised=(), strays=strays)
    next_pages = {url_key(url): Onward(url, replace(place, page=number)) for url, number in paging.ahead.items()}
    next_pages.pop(url_key(page.url), None)
    subcategories = place_subcategories(at, candidates, place)
    return Reading(name, path, tuple(subcategories), tuple(next_pages.values()), _once_each(found.listings))


def _locate(page: Page, place: Place, profile: Profile, selection: Selection) -> Position:
    here = page.address.unpaged() if place.page > 1 else page.address
    mark_zones(page, place.path[-1] if place.path else heading_of(page))
    if profile.breadcrumbs is None:
        trail = find_trail(page, here)
    else:
        trail = trail_from(page, here, selection.links(profile.breadcrumbs))
    if name := category_name(selection.text(profile.name or "")):
        trail = replace(trail, name=name)
    return Position(page, place, trail, here, address_of(resolve(place.start_url) or page.url))


def _paging(page: Page, place: Place, profile: Profile, selection: Selection) -> Paging:
    if profile.next_page is None:
        return find_paging(page, place.page)
    first = page.address.unpaged()
    urls = [url for url in selection.urls(profile.next_page) if address_of(url) != first]
    return Paging(dict.fromkeys(urls, place.page + 1), set(selection.links(profile.next_page)))


def _once_each(listings: list[Listing]) -> tuple[Listing, ...]:
    best: dict[str, Listing] = {}
    for listing in listings:
        key = url_key(listing.url)
        if key not in best or (listing.description and not best[key].description):
            best[key] = listing
    return tuple(best.values())
