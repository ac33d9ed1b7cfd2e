"""Telling spacers, icons and site-wide logos from pictures, without fetching any."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from pipelines.db.contract import Store
from pipelines.db.tables import Page
from pipelines.text.content import Image

_SHORTEST_SIDE, _MOST_STRETCH = 50, 6
_PHOTO_SIDE = 300
_FEWEST_REPEATS, _NEIGHBOURS, _MOST_LOOK_UPS = 3, 4, 100
_FURNITURE = re.compile(
    r"(?<![a-z])(spacer|blank|pixel|shim|1x1|favicon|icons?|bullets?|btn|buttons?|logos?|sprites?|spinner|emoji)"
    r"(?![a-z])|\.ico$"
)


def is_furniture(image: Image, keyword: str = "") -> bool:
    """By its size or its name. Somebody who searches for buttons wants `button.jpg`."""
    sides = [side for side in (image.width, image.height) if side]
    if sides and (min(sides) < _SHORTEST_SIDE or max(sides) > _MOST_STRETCH * min(sides)):
        return True
    name = "/".join(image.url.partition("?")[0].lower().split("/")[3:][-2:])
    names = {match[0].rstrip("s") for match in _FURNITURE.finditer(name)}
    names -= {word.rstrip("s") for word in re.findall(r"[a-z0-9]+", keyword.lower())}
    # A photograph may be of a blank stare, but even a large logo is a logo.
    return "logo" in names if len(sides) == 2 and min(sides) >= _PHOTO_SIDE else bool(names)


def site_wide(store: Store, pages: Collection[Page]) -> set[tuple[str, str]]:
    """The site and address of each image that is on most of the pages seen of a site, and on three at least."""
    sites: defaultdict[str, dict[str, Page]] = defaultdict(dict)
    for page in pages:
        sites[page.site][page.key] = page
    # Keys are URLs, so the pages that follow one are usually of its site.
    for site in [site for site, seen in sites.items() if len(seen) <= _NEIGHBOURS][:_MOST_LOOK_UPS]:
        following = store.after(Page, min(sites[site]), _NEIGHBOURS)
        sites[site].update((page.key, page) for page in following if page.site == site)
    return {
        (site, url)
        for site, seen in sites.items()
        for url, count in Counter(image.url for page in seen.values() for image in page.images).items()
        if count >= _FEWEST_REPEATS and 2 * count > len(seen)
    }
