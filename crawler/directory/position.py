"""Where a page really stands in the tree, whichever link led to it."""

from dataclasses import dataclass

from crawler.directory.addresses import Address
from crawler.directory.page import Page
from crawler.directory.reading import Place
from crawler.directory.trail import Trail, heading_of


@dataclass(frozen=True)
class Position:
    """`here` is the address of the page's category, without a page number."""

    page: Page
    place: Place
    trail: Trail
    here: Address
    start: Address

    @property
    def mirrors_tree(self) -> bool:
        """Whether the breadcrumb proves that each category's address lies inside its parent's."""
        return self.trail.follows_folders and self.here.is_below(self.trail.above[-1].address)

    def is_in_start_folder(self, address: Address) -> bool:
        return address.is_below(self.start) and address.query == self.start.query

    def why_outside(self) -> str | None:
        place, here = self.place, self.here
        if not place.path or place.page > 1:
            return None
        if here == self.start or (self.start.is_below(here) and not here.query):
            return "it leads back to the start category or above it"
        if self._names_below_start() is not None or self.is_in_start_folder(here):
            return None
        if place.shortcut or (place.start_depth and self.trail.above):
            return "no breadcrumb leads to it from the start category"
        return None

    def true_path(self) -> tuple[str, ...]:
        place, trail = self.place, self.trail
        between = self._names_below_start()
        if not place.path or place.page > 1 or between is None:
            return place.path
        came_by_parent = trail.above[-1].address.fingerprint == place.parent or between == place.path[:-1]
        # A lone "Home > Name" on a page deep in the folders has merely left out the middle.
        depth = len(self.here.steps) - len(self.start.steps)
        is_abridged = not between and self.is_in_start_folder(self.here) and depth == len(place.path) > 1
        if is_abridged and not any(step[0].isdecimal() for step in self.here.steps) and self._spells_path():
            return place.path
        if came_by_parent and not place.shortcut:
            return place.path
        return (*between, trail.name or heading_of(self.page) or place.path[-1])

    def _spells_path(self) -> bool:
        folder = self.here.steps[len(self.start.steps)]
        return folder.replace("_", " ").replace("-", " ").lower() == self.place.path[0].lower()

    def _names_below_start(self) -> tuple[str, ...] | None:
        """The breadcrumb's names between the start category and this page, if it passes through the start."""
        above, depth = self.trail.above, self.place.start_depth
        index = next((n for n in reversed(range(len(above))) if above[n].address == self.start), None)
        if index is None and depth < len(above):
            # The start may have two addresses, and a site's top is "Home" whatever its heading says.
            is_top = depth == 0 and not (self.start.steps or self.start.query or above[0].address.steps)
            crumb = above[depth]
            is_alias = crumb.name == self.place.start_name and crumb.address.shape != self.start.shape
            index = depth if is_top or is_alias else None
        return None if index is None else tuple(link.name for link in above[index + 1 :] if link.name)
