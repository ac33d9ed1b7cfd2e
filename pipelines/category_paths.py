"""Category paths as people type and read them."""

import msgspec

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError


def parse_path(text: str) -> CategoryPath:
    """`Recreation/Food`, or a JSON array where a name holds a slash. `/` is the top of the tree."""
    if not text.lstrip().startswith('["'):
        return tuple(name.strip() for name in text.split("/") if name.strip())
    try:
        return msgspec.json.decode(text, type=CategoryPath)
    except msgspec.DecodeError:
        raise ShiwakeError(f'{text} is not a category; write Arts/Music or ["Arts", "Music"]') from None


def show_path(path: CategoryPath) -> str:
    """The form that `parse_path` reads back."""
    plain = "/".join(path) or "/"
    return plain if not plain.startswith('["') and parse_path(plain) == path else msgspec.json.encode(path).decode()


def is_under(path: CategoryPath, ancestor: CategoryPath) -> bool:
    return path[: len(ancestor)] == ancestor
