"""Selects a subtree of a file's categories, and maps it to its place in the store's tree."""

import difflib
from collections.abc import Collection, Sequence

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.category_paths import loose_name, show_path

_MOST_REMEMBERED, _MOST_SUGGESTED = 5000, 8


class Placement:
    """`letters` are the positions of a path's index letters. They are no labels, and a typed path may skip them."""

    def __init__(
        self, subtree: CategoryPath, under: CategoryPath, top_name: str, excluded: Sequence[CategoryPath] = ()
    ) -> None:
        self._typed, self._under, self._top_name = subtree, under, top_name
        self._wanted = self._loosely(subtree)
        # Paths start below the subtree once imported, so an exclusion may be typed either way.
        self._excluded = [
            (typed, (*above, *self._loosely(typed))) for typed in excluded for above in {(), self._wanted}
        ]
        self.is_narrow = bool(self._wanted)
        self.is_found = not self._wanted
        self.exclusions_met: set[CategoryPath] = set()
        self._reached = 0
        self._beside: set[CategoryPath] = set()
        self._namesakes: set[CategoryPath] = set()

    def place(self, path: CategoryPath, letters: Collection[int] = ()) -> CategoryPath | None:
        """None for a path outside the subtree."""
        shared, end = _match(self._wanted, path, letters)
        if shared < len(self._wanted):
            if not self.is_found:
                self._remember(path, shared, end)
            return None
        self.is_found = True
        below = (name for at, name in enumerate(path) if at >= end and at not in letters)
        own = tuple(name for at, name in enumerate(path) if at not in letters)[-1:]
        return (*self._under, *below) or own or (self._top_name,)

    def excludes(self, path: CategoryPath, letters: Collection[int] = ()) -> bool:
        met = {typed for typed, names in self._excluded if _match(names, path, letters)[0] == len(names)}
        self.exclusions_met |= met
        return bool(met)

    def may_take(self, path: CategoryPath) -> bool:
        """For a bad row, whose letters are not known."""
        letters = [at for at, name in enumerate(path) if len(name) == 1]
        return _match(self._wanted, path, letters)[0] == len(self._wanted) and not self.excludes(path, letters)

    def not_found(self, name: str) -> ShiwakeError:
        wanted = self._wanted[self._reached]
        beside = sorted(
            self._beside, key=lambda path: (-difflib.SequenceMatcher(None, loose_name(path[-1]), wanted).ratio(), path)
        )
        names = ", ".join(map(show_path, [*sorted(self._namesakes), *beside][:_MOST_SUGGESTED]))
        return ShiwakeError(f"{name} has no listings under {show_path(self._typed)}" + (names and f"; try {names}"))

    def _loosely(self, typed: CategoryPath) -> CategoryPath:
        # DMOZ's paths are often copied with their `Top`.
        return tuple(map(loose_name, typed[typed[:1] == (self._top_name,) :]))

    def _remember(self, path: CategoryPath, shared: int, end: int) -> None:
        if shared > self._reached:
            self._reached, self._beside = shared, set()
        if shared == self._reached and end < len(path) and len(self._beside) < _MOST_REMEMBERED:
            self._beside.add(path[: end + 1])
        if len(self._namesakes) < _MOST_SUGGESTED // 2:
            self._namesakes.update(path[:n] for n, name in enumerate(path, 1) if loose_name(name) == self._wanted[-1])


def _match(wanted: CategoryPath, path: CategoryPath, letters: Collection[int]) -> tuple[int, int]:
    """How many of the wanted names the path begins with, and where they end in it."""
    shared = end = 0
    while shared < len(wanted) and end < len(path):
        if loose_name(path[end]) == wanted[shared]:
            shared += 1
        elif end not in letters:
            break
        end += 1
    return shared, end
