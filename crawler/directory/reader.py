"""Reads one page of a directory: by a profile's selectors where it has them, and otherwise by heuristics."""

from dataclasses import replace

from crawler.directory.addresses import address_of
from crawler.directory.candidates import chosen_candidates, guess_candidates
from crawler.directory.contents import Contents, read_contents
from crawler.directory.details import is_list, site_of_details
from crawler.directory.doubts import doubts_about
from crawler.directory.hosts import categories_elsewhere, links_back, mark_internal
from crawler.directory.markup import parse
from crawler.directory.menus import category_indexes, menu_teasers
from crawler.directory.outbound import unwrapped
from crawler.directory.overrides import override_candidates, override_contents
from crawler.directory.page import Page
from crawler.directory.paging import Paging, find_paging
from crawler.directory.placing import handed_down, place_subcategories
from crawler.directory.position import Position
from crawler.directory.profiles import Profile
from crawler.directory.reading import NO_SITE_LINK, Listing, Onward, Place, Reading, details_reading
from crawler.directory.regions import mark_regions
from crawler.directory.selection import Selection, drop
from crawler.directory.trail import find_trail, heading_of, own_name, trail_from
from crawler.directory.wording import category_name, description_from
from pipelines.net.urls import resolve, url_key

_MOST_SERVERS = 100
_NOWHERE = "http://document.invalid/"


def read_category(html: str, url: str, place: Place, profile: Profile | None, encoding: str = "utf-8") -> Reading:
    """`url` is the address after redirects. `encoding` is the page's own, for its links' queries."""
    profile = profile or Profile()
    document = parse(html)
    drop(document, profile.ignore or "")
    page = Page(document, resolve(url) or url, encoding)
    selection = Selection(page)
    at = _locate(page, place, profile, selection)
    is_at_home = at.here.server == at.start.server or (at.here.server in place.servers and links_back(page, place))
    if not is_at_home and profile.subcategories is None:
        return Reading(own_name(page, at.trail), place.path, outside="it is on another site")

    path = at.true_path()
    name = path[-1] if path else place.start_name or own_name(page, at.trail)
    paging = _paging(page, place, profile, selection)
    chosen = None if profile.subcategories is None else selection.links(profile.subcategories)
    indexes = category_indexes(at) if chosen is None else []
    taken = {*paging.links, *indexes, *at.trail.above, *(chosen or ())}
    found = read_contents(page, place, taken, name)
    if site := _site_link(page, place, profile, selection, found):
        summary = document.xpath("//meta[@name='description']/@content").get("")
        return details_reading(place, site, description_from(summary))
    is_no_category = place.details_only and (profile.listings is not None or not is_list(page, found))
    if reason := NO_SITE_LINK if is_no_category else at.why_outside():
        return Reading(own_name(page, at.trail), place.path, outside=reason, lacks_site_link=is_no_category)

    elsewhere = categories_elsewhere(page, found.records, not path) if chosen is None else []
    if servers := {link.address.server for link in (*elsewhere, *(chosen or ())) if not link.internal}:
        place = replace(place, servers=(*place.servers, *sorted(servers))[:_MOST_SERVERS])
        mark_internal(page, place, at.start)
        found = read_contents(page, place, taken | set(elsewhere), name)
    override_contents(found, profile, selection, name)
    candidates = (
        guess_candidates(at, taken, found, bool(indexes)) if chosen is None else chosen_candidates(at, chosen, found)
    )
    candidates.children += elsewhere
    found.teasers |= menu_teasers(at, candidates.children, name)
    override_candidates(candidates, found, profile, selection)

    below = handed_down(at, replace(place, path=path), name, found)
    ahead = {link.url: 2 for link in indexes} | paging.ahead
    next_pages = {url_key(url): Onward(url, replace(below, page=number)) for url, number in ahead.items()}
    next_pages.pop(url_key(page.url), None)
    onward = place_subcategories(at, candidates, below, found.teasers)
    doubts = doubts_about(page, place, found, bool(onward or next_pages)) if profile.listings is None else ()
    listings = _once_each(found.listings)
    return Reading(name, path, tuple(onward), tuple(next_pages.values()), listings, doubts=tuple(doubts))


def read_listings(html: str) -> tuple[Listing, ...]:
    """Of a document that has no address, so that only its absolute links lead anywhere."""
    page = Page(parse(html), _NOWHERE)
    mark_regions(page, name := heading_of(page))
    return _once_each(read_contents(page, Place(_NOWHERE), (), name).listings)


def _site_link(page: Page, place: Place, profile: Profile, selection: Selection, found: Contents) -> str | None:
    """Where a details page leads; None for any other page."""
    # Where a profile selects the listings, only they lead to details pages.
    if place.teaser is None or place.page > 1 or (profile.listings is not None and not place.details_only):
        return None
    if profile.details is not None:
        url = next(iter(selection.urls(profile.details)), None)
        return url and ((address_of(url).server == page.address.server and unwrapped(url)) or url)
    return site_of_details(page, place, found)


def _locate(page: Page, place: Place, profile: Profile, selection: Selection) -> Position:
    here = page.address.unpaged() if place.page > 1 else page.address
    start = address_of(resolve(place.start_url) or page.url)
    mark_internal(page, place, start)
    mark_regions(page, place.path[-1] if place.path else heading_of(page))
    if profile.breadcrumbs is None:
        trail = find_trail(page, here)
    else:
        trail = trail_from(page, here, selection.links(profile.breadcrumbs))
    if name := category_name(selection.text(profile.name or "")):
        trail = replace(trail, name=name)
    return Position(page, place, trail, here, start)


def _paging(page: Page, place: Place, profile: Profile, selection: Selection) -> Paging:
    if profile.next_page is None:
        return find_paging(page, place.page)
    first = page.address.unpaged()
    urls = [url for url in selection.urls(profile.next_page) if address_of(url) != first]
    return Paging(dict.fromkeys(urls, place.page + 1), set(selection.links(profile.next_page)))


def _once_each(listings: list[Listing]) -> tuple[Listing, ...]:
    best: dict[object, Listing] = {}
    for listing in listings:
        key = listing.section, url_key(listing.url)
        if key not in best or (listing.description and not best[key].description):
            best[key] = listing
    return tuple(best.values())
