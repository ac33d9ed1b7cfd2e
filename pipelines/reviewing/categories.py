"""Finding categories by a typed path, or by a few characters of one."""

import difflib
import heapq
import re
import unicodedata
from collections.abc import Iterable, Sequence

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.category_paths import parse_path, standard_path
from pipelines.text.spans import one_line

_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_SEPARATOR = re.compile("[/／>＞›»]")
_MOST_LEVELS, _MOST_CHARACTERS = 30, 2000

TypedPath = str | Sequence[str]
"""A path's names, or one text such as `Arts › Music`, `arts > music` or `Arts/Music`."""


class CategoryIndex:
    """The given paths and their ancestors."""

    def __init__(self, paths: Iterable[CategoryPath] = ()) -> None:
        self.reset(paths)

    def reset(self, paths: Iterable[CategoryPath]) -> None:
        nodes = {path[:end] for path in paths for end in range(1, len(path) + 1)}
        self._spellings = {node: _spelling(node) for node in nodes}
        self._nodes = {self._spellings[node]: node for node in sorted(nodes, reverse=True)}

    def find(self, path: CategoryPath) -> CategoryPath | None:
        """The category itself, or else one that differs only in case, width, kana or separators."""
        return path if path in self._spellings else self._nodes.get(_spelling(path))

    def placed(self, path: CategoryPath) -> CategoryPath:
        """A new path, with as much of it as exists spelt as the tree spells it."""
        for end in range(len(path), 0, -1):
            if found := self.find(path[:end]):
                return found + path[end:]
        return path

    def nearest(self, path: CategoryPath) -> CategoryPath | None:
        """What a misspelt path may have meant. It is compared with as many of each category's last names."""
        if partly := self.search("/".join(path), 1):
            return partly[0]
        typed = _spelling(path)[-200:]
        levels = typed.count("/") + 1
        endings = {"/".join(name.split("/")[-levels:]): node for name, node in self._nodes.items()}
        return next((endings[name] for name in difflib.get_close_matches(typed, endings, 1)), None)

    def search(self, typed: str, limit: int = 8) -> list[CategoryPath]:
        """Paths that hold every word: first those that end as typed, then by the last word, then the shortest."""
        whole = _spelling([typed])
        words = whole.replace("/", " ").split()
        found = list(self._spellings.items()) if words else []
        for word in words:
            found = [each for each in found if word in each[1]]
        exact = self.find(_names(typed))

        def rank(path: CategoryPath, name: str) -> tuple[bool, bool, bool, int, CategoryPath]:
            begins = name.rpartition("/")[2].startswith(words[-1])
            return path != exact, not name.endswith(f"/{whole}"), not begins, len(name), path

        return [path for *_, path in heapq.nsmallest(limit, (rank(*each) for each in found))]


def typed_path(typed: TypedPath) -> CategoryPath:
    """The names in it, tidied. A text that is a JSON array may have separators in its names."""
    if isinstance(typed, str):
        typed = parse_path(typed) if typed.lstrip().startswith('["') else _names(typed)
    path = standard_path(map(one_line, typed))
    if not path or not all(path):
        raise ShiwakeError("A category needs a name at each level.")
    if len(path) > _MOST_LEVELS or sum(map(len, path)) > _MOST_CHARACTERS:
        raise ShiwakeError("That category's path is too long.")
    return path


def _names(text: str) -> CategoryPath:
    return tuple(name.strip() for name in _SEPARATOR.split(text) if name.strip())


def _spelling(path: Iterable[str]) -> str:
    """An IME gives full-width letters, and hiragana until the word is converted."""
    text = unicodedata.normalize("NFKC", "/".join(path)).casefold().translate(_KATAKANA_TO_HIRAGANA)
    return "/".join(_names(" ".join(text.replace("_", " ").split())))
