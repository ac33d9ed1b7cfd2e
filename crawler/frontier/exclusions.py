"""The branches of the tree that are left out."""

from dataclasses import replace

from classifiers.documents import CategoryPath
from crawler.directory.reading import Place, Reading
from crawler.frontier.refusals import Refusal
from pipelines.category_paths import is_under, loose_name, parse_path
from pipelines.db.tables import Code
from pipelines.options import Options

EXCLUDED = Refusal("in a category that is left out (SHIWAKE_EXCLUDE)", Code.EXCLUDED)
ADULT = Refusal("in the directory's Adult branch (SHIWAKE_ADULT)", Code.EXCLUDED)
LISTING_CAP = Refusal("past SHIWAKE_MAX_LISTINGS for its category", Code.EXCLUDED)


class Exclusions:
    """Each method gives the reason to refuse, or an empty string."""

    def __init__(self, options: Options) -> None:
        self._branches = [tuple(map(loose_name, path)) for path in map(parse_path, options.exclude) if path]
        self._takes_adult = options.adult

    def refuse_path(self, path: CategoryPath) -> str:
        """Refuse a path under SHIWAKE_EXCLUDE. `path` is the full stored path."""
        return EXCLUDED if any(is_under(tuple(map(loose_name, path)), each) for each in self._branches) else ""

    def refuse_adult(self, path: CategoryPath) -> str:
        """`path` starts at the directory's very top: further down, Adult is a kind of education or of camp."""
        return ADULT if not self._takes_adult and path and loose_name(path[0]) == "adult" else ""

    def taken(self, reading: Reading, place: Place, under: CategoryPath) -> Reading:
        """Drop the listings that a heading, or a cross-reference's breadcrumb, puts in an excluded branch."""
        places = {each.section: replace(place, path=(*reading.path, *each.section)) for each in reading.listings}
        kept = {section for section, each in places.items() if not self.refuse_category(each, under)}
        return replace(reading, listings=tuple(each for each in reading.listings if each.section in kept))

    def refuse_category(self, place: Place, under: CategoryPath) -> str:
        if not place.path:
            return ""
        return self.refuse_path((*under, *place.path)) or ("" if place.start_depth else self.refuse_adult(place.path))
