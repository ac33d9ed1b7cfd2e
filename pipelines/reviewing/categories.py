"""Finding categories by a few typed characters."""

import heapq
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterable

from classifiers.documents import CategoryPath

_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}


class CategoryIndex:
    def __init__(self) -> None:
        self._names: dict[CategoryPath, str] = {}
        self._proposals = Counter[CategoryPath]()
        self._lock = threading.Lock()

    def reset(self, paths: Iterable[CategoryPath]) -> None:
        """To the store's categories. Those of this server's decisions stay until they are undone."""
        self._names = _named(paths)

    def propose(self, paths: Iterable[CategoryPath]) -> None:
        with self._lock:
            # A new counter, since a search may be reading the old one.
            self._proposals = self._proposals + Counter(set(paths))

    def withdraw(self, paths: Iterable[CategoryPath]) -> None:
        with self._lock:
            self._proposals = self._proposals - Counter(paths)

    def search(self, typed: str, limit: int = 8) -> list[CategoryPath]:
        """Paths that hold every word; first those whose own name begins with the last word, then the shortest."""
        words = _fold(typed).replace("/", " ").split()
        found = list((self._names | _named(self._proposals)).items()) if words else []
        for word in words:
            found = [each for each in found if word in each[1]]
        ranked = ((not name.rpartition("/")[2].startswith(words[-1]), len(name), path) for path, name in found)
        return [path for *_, path in heapq.nsmallest(limit, ranked)]


def _named(paths: Iterable[CategoryPath]) -> dict[CategoryPath, str]:
    nodes = {path[:end] for path in paths for end in range(1, len(path) + 1)}
    return {node: _fold("/".join(node)) for node in nodes}


def _fold(text: str) -> str:
    """An IME gives full-width letters, and hiragana until the word is converted."""
    return unicodedata.normalize("NFKC", text).casefold().translate(_KATAKANA_TO_HIRAGANA)
