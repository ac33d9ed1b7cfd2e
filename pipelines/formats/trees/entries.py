"""What every layout of a tree file comes down to, and the checks that all of them share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from classifiers.tree import lineage
from pipelines.category_paths import standard_path
from pipelines.db.tables import Category

MOST_LEVELS, MOST_CATEGORIES, LONGEST_NAME = 20, 50_000, 300
_UNREADABLE = re.compile("[\x00-\x08\x0e-\x1f\ufffd]")


@dataclass(frozen=True, slots=True)
class Entry:
    where: str
    path: CategoryPath
    description: str = ""
    keywords: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()


def whole_tree(entries: Iterable[Entry]) -> list[Category]:
    """One row for each category, after those of its ancestors, which the file need not name."""
    tree: dict[CategoryPath, Entry] = {}
    spellings: dict[tuple[CategoryPath, str], str] = {}
    for entry in entries:
        check_path(entry.where, path := _tidy(entry.path))
        path = _as_first_spelt(path, spellings)
        for node in lineage(path):
            tree.setdefault(node, Entry(entry.where, node))
        if len(tree) > MOST_CATEGORIES:
            raise ShiwakeError(
                f"{entry.where}: the tree has more than {MOST_CATEGORIES:,} categories; use a part of it"
            )
        if path:
            tree[path] = _merged(tree[path], entry)
    return category_rows(tree.values())


def category_rows(entries: Iterable[Entry]) -> list[Category]:
    return [
        Category(f"{position:06}", each.path, each.description, each.keywords, each.other_names, position)
        for position, each in enumerate(entries)
    ]


def check_path(where: str, path: CategoryPath) -> None:
    if len(path) > MOST_LEVELS:
        raise ShiwakeError(f"{where}: the category is more than {MOST_LEVELS} levels deep")
    for name in path:
        if _UNREADABLE.search(name):
            raise ShiwakeError(f"{where}: this is not readable text; save the file as UTF-8")
        if not 0 < len(name) <= LONGEST_NAME:
            raise ShiwakeError(f"{where}: a name must have 1 to {LONGEST_NAME} characters, and one has {len(name):,}")


def _as_first_spelt(path: CategoryPath, spellings: dict[tuple[CategoryPath, str], str]) -> CategoryPath:
    """A parent that is typed on each row must not split in two over a capital or a full stop."""
    spelt: CategoryPath = ()
    for name in path:
        spelt += (spellings.setdefault((spelt, name.casefold().rstrip(".。")), name),)
    return spelt


def _tidy(names: Iterable[str]) -> tuple[str, ...]:
    return standard_path(" ".join(name.split()) for name in names)


def _merged(known: Entry, new: Entry) -> Entry:
    description = " ".join(new.description.split())
    return replace(
        known,
        description=known.description
        if description in known.description
        else f"{known.description} {description}".strip(),
        keywords=tuple(dict.fromkeys(known.keywords + _tidy(new.keywords))),
        other_names=tuple(
            name for name in dict.fromkeys(known.other_names + _tidy(new.other_names)) if name != known.path[-1]
        ),
    )
