"""Choosing part of a file's tree, and hanging it in the store's."""

import difflib
import unicodedata
from functools import lru_cache

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.category_paths import show_path

_MOST_REMEMBERED, _MOST_SUGGESTED = 5000, 8


class Placement:
    def __init__(self, subtree: CategoryPath, under: CategoryPath, top_name: str) -> None:
        self._typed, self._under, self._top_name = subtree, under, top_name
        # DMOZ's paths are often copied with their `Top`.
        self._wanted = tuple(map(_plain, subtree[subtree[:1] == (top_name,) :]))
        self.is_found = not self._wanted
        self._reached = 0
        self._beside: set[CategoryPath] = set()
        self._namesakes: set[CategoryPath] = set()

    def place(self, path: CategoryPath) -> CategoryPath | None:
        """None for a path outside the subtree."""
        shared, size = 0, len(self._wanted)
        while shared < min(size, len(path)) and _plain(path[shared]) == self._wanted[shared]:
            shared += 1
        if shared < size:
            if not self.is_found:
                self._remember(path, shared)
            return None
        self.is_found = True
        return (*self._under, *path[size:]) or path[-1:] or (self._top_name,)

    def not_found(self, name: str) -> ShiwakeError:
        wanted = self._wanted[self._reached]
        beside = sorted(
            self._beside, key=lambda path: (-difflib.SequenceMatcher(None, _plain(path[-1]), wanted).ratio(), path)
        )
        names = ", ".join(map(show_path, [*sorted(self._namesakes), *beside][:_MOST_SUGGESTED]))
        return ShiwakeError(f"{name} has no listings under {show_path(self._typed)}" + (names and f"; try {names}"))

    def _remember(self, path: CategoryPath, shared: int) -> None:
        if shared > self._reached:
            self._reached, self._beside = shared, set()
        if shared == self._reached < len(path) and len(self._beside) < _MOST_REMEMBERED:
            self._beside.add(path[: shared + 1])
        if len(self._namesakes) < _MOST_SUGGESTED // 2:
            self._namesakes.update(path[:end] for end, name in enumerate(path, 1) if _plain(name) == self._wanted[-1])


@lru_cache(4096)
def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).replace("_", " ").casefold()
