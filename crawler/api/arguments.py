"""The forms that the API's arguments may take, and their checks."""

import difflib
import os
import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeGuard

from classifiers.errors import ShiwakeError
from crawler.given_settings import options_given_in
from pipelines.options import PREFIX, Options, given_options

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from pipelines.db import tables

FilePath = str | os.PathLike[str]
Words = str | Iterable[str]
Category = str | tuple[str, ...]
"""A path, as `"Arts/Music"` or `("Arts", "Music")`."""
Categories = Category | Iterable[Category | list[str]]
"""One category, or a list of them."""
_TREE_FILE = re.compile(r"\.(txt|md|csv|tsv|xlsx?|gz|xz|zst)$", re.I)


def checked_options(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The SHIWAKE_ values of the settings and the environment, by field name."""
    if _is_scrapy_settings(settings):
        return options_given_in(settings)
    for name in settings:
        _check_name(name)
    paths = {name: os.fspath(value) for name, value in settings.items() if isinstance(value, os.PathLike)}
    return given_options(os.environ, settings, paths)


def scrapy_settings(settings: Mapping[str, Any]) -> "Settings":
    """A plain mapping counts as `-s` does. The result is a copy, since operations add what the store remembers."""
    from scrapy.settings import Settings

    if _is_scrapy_settings(settings):
        copy = settings.copy()
        copy.frozen = False
        return copy
    merged = Settings()
    merged.setmodule("crawler.settings", "project")
    # The process is the caller's, and so is its logging.
    merged.set("LOG_INSTALL_ROOT_HANDLER", False, "project")
    merged.setdict(dict(settings), "cmdline")
    return merged


def file_names(files: FilePath | Iterable[FilePath]) -> list[str]:
    return [os.fspath(each) for each in ([files] if isinstance(files, str | os.PathLike) else files)]


def words(values: Words) -> list[str]:
    """In lower case. `"ja,en"` is two."""
    return " ".join([values] if isinstance(values, str) else values).lower().replace(",", " ").split()


def category_names(categories: Categories) -> list[str]:
    """Each category as a person would type it."""
    from pipelines.category_paths import show_path

    is_one = isinstance(categories, str) or (
        isinstance(categories, tuple) and categories and all(isinstance(name, str) for name in categories)
    )
    several: Iterable[Any] = [categories] if is_one else categories
    return [each if isinstance(each, str) else show_path(tuple(each)) for each in several]


def given_tree(categories: FilePath | Categories) -> list["tables.Category"]:
    """From a file or from paths. A string is a file if there is such a file, or if it ends as one does."""
    from pipelines.category_paths import parse_path
    from pipelines.formats.trees.entries import Entry, whole_tree
    from pipelines.formats.trees.reading import read_tree

    # Path.is_file raises for a name that is too long to be a file's.
    if isinstance(categories, os.PathLike) or (
        isinstance(categories, str) and (_TREE_FILE.search(categories) or os.path.isfile(categories))  # noqa: PTH113
    ):
        return read_tree(os.fspath(categories))
    return whole_tree(Entry(f"category {n}", parse_path(name)) for n, name in enumerate(category_names(categories), 1))


def _is_scrapy_settings(settings: object) -> TypeGuard["Settings"]:
    # Not isinstance: importing Scrapy takes longer than most calls that are given a plain mapping.
    return hasattr(settings, "getpriority")


def _check_name(name: str) -> None:
    """Scrapy and a user's pipelines have settings too, so only what looks meant for shiwake is refused."""
    if name.upper().startswith(PREFIX):
        return
    if name.lower() in Options.__struct_fields__:
        raise ShiwakeError(f"there is no setting {name}; did you mean {PREFIX}{name.upper()}?")
    if not name.isupper() or difflib.get_close_matches(name.partition("_")[0], ["SHIWAKE"], 1, 0.75):
        raise ShiwakeError(f"there is no setting {name}; shiwake's own begin with {PREFIX}")
