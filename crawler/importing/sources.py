"""Which earlier file of listings, if any, a file is a new version of."""

import hashlib
from itertools import count
from pathlib import Path

import msgspec

from classifiers.errors import ShiwakeError
from pipelines.category_paths import standard_name
from pipelines.db.contract import Store
from pipelines.db.notes import Fact
from pipelines.db.tables import ListingSource


class _File(msgspec.Struct, frozen=True):
    title: str
    """Its name, subtree and place in the tree, which files in several folders may share."""
    path: str
    digest: str


# Apart from the sources themselves, so that no local path reaches an export.
_FILES = Fact("listing_files", dict[str, _File])


class Sources:
    def __init__(self, store: Store) -> None:
        self._store, noted = store, _FILES.read(store) or {}
        keys = (source.key for source in store.find(ListingSource, {}))
        # Release 0.1.0 noted no paths.
        self._files = {key: noted.get(key) or _File(standard_name(key), "", "") for key in keys}
        self.earlier = frozenset(self._files)

    def knows_name(self, source: ListingSource) -> bool:
        return any(self._files[key].title == standard_name(source.key) for key in self.earlier)

    def identify(self, source: ListingSource, name: str, in_place_of: str | None, *, removes: bool) -> ListingSource:
        """Gives the source with the key of the same file's earlier import, or with a key of its own."""
        file = _File(standard_name(source.key), _path(name), _digest(name))
        namesakes = {key: each for key, each in self._files.items() if each.title == file.title}
        paths = ", ".join(each.path for each in namesakes.values())
        found = [key for key, each in namesakes.items() if each.path in (_path(in_place_of or name), "")]
        if in_place_of and not found:
            raise ShiwakeError(
                f"--in-place-of {in_place_of}: no file of this name, --subtree and --under was imported from there"
                + (f", only from {paths}" if paths else "")
            )
        if not found and file.digest:
            found = [key for key, each in namesakes.items() if each.digest == file.digest]
            if found and Path(namesakes[found[0]].path).exists():
                # A copy adds nothing, and must not come to speak for its original.
                file = namesakes[found[0]]
        if not found and removes and self.knows_name(source):
            raise ShiwakeError(
                f"{name} has not been imported, but a file of its name has, from {paths};"
                " add --in-place-of PATH if it replaces that one, or else leave out --replace"
            )
        numbered = (source.key + (f" ({number})" if number > 1 else "") for number in count(1))
        key = found[0] if found else next(each for each in numbered if each not in self._files)
        if self._files.get(key) != file:
            self._files[key] = file
            self._store.write([_FILES.row(self._files)])
        return msgspec.structs.replace(source, key=key)


def _path(name: str) -> str:
    """A link is not followed, since it may lead to each new version in turn."""
    path = Path(name).expanduser()
    return name if name == "-" else str(path.parent.resolve() / path.name).encode(errors="replace").decode()


def _digest(name: str) -> str:
    """Empty for a pipe or a folder."""
    if name == "-" or not (path := Path(name).expanduser()).is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
