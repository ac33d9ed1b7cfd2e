"""Category paths as people type and read them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import msgspec

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError

# NFKC as a whole would also rewrite ① and the brackets of 伝説（昔話）, which a reader expects to see.
_OTHER_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ\u2f00-\u2fdf\u3000\uff61-\uff9f]+")
_SIGNS_IN_LATIN = re.compile("(?<=[0-9A-Za-z])[＃％＆＇＋－．＿]+|[＃＆．]+(?=[0-9A-Za-z])")


def standard_name(name: str) -> str:
    """One spelling for names that differ only in width or composition: `ｽﾎﾟｰﾂ` is `スポーツ`, and `ＰＣ` is `PC`."""
    if name.isascii():
        return name
    for pattern in (_OTHER_WIDTH, _SIGNS_IN_LATIN):
        name = pattern.sub(lambda run: unicodedata.normalize("NFKC", run[0]), name)
    return unicodedata.normalize("NFC", name)


def standard_path(path: Iterable[str]) -> CategoryPath:
    """Every path that enters a store or is looked up in one passes through here."""
    return tuple(map(standard_name, path))


@lru_cache(4096)
def loose_name(name: str) -> str:
    """For comparing a name that was typed, perhaps from a URL, with the tree's."""
    return unicodedata.normalize("NFKC", name).replace("_", " ").casefold()


def parse_path(text: str) -> CategoryPath:
    """`Recreation/Food`, or a JSON array where a name holds a slash. `/` is the top of the tree."""
    if not text.lstrip().startswith('["'):
        return standard_path(name.strip() for name in text.split("/") if name.strip())
    try:
        return standard_path(msgspec.json.decode(text, type=CategoryPath))
    except msgspec.DecodeError:
        raise ShiwakeError(f'{text} is not a category; write Arts/Music or ["Arts", "Music"]') from None


def show_path(path: CategoryPath) -> str:
    """The form that `parse_path` reads back."""
    plain = "/".join(path) or "/"
    is_plain = not plain.startswith('["') and parse_path(plain) == standard_path(path)
    return plain if is_plain else msgspec.json.encode(path).decode()


def is_under(path: CategoryPath, ancestor: CategoryPath) -> bool:
    return path[: len(ancestor)] == ancestor
