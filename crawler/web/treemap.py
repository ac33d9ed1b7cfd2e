"""A category's children as rectangles whose areas are their sizes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from classifiers.documents import CategoryPath
from crawler.web.catalogue import Catalogue

_MOST_TILES = 60
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Tile:
    path: CategoryPath
    name: str
    pages: int
    accuracy: float | None = None
    box: Box = (0, 0, 100, 100)
    """Left, top, width and height, in percent."""
    is_inner: bool = False
    """It has only the category's own pages, beside its subcategories' tiles."""


def tiles_of(catalogue: Catalogue) -> list[Tile]:
    """The deepest level of the tree that fits. Every page that has a category is in some tile."""
    level, inner = catalogue.children.get((), []), list[Tile]()
    while opened := [path for path in level if path in catalogue.children]:
        below = [each for path in level for each in catalogue.children.get(path, [path])]
        own = [
            Tile(path, f"{path[-1]} itself", pages, is_inner=True)
            for path in opened
            if (pages := pages_at(catalogue, path))
        ]
        if len(below) + len(inner) + len(own) > _MOST_TILES:
            break
        level, inner = below, inner + own
    whole = [Tile(path, path[-1], len(catalogue.members[path]), catalogue.accuracy(path)) for path in level]
    tiles = sorted(whole + inner, key=lambda tile: -tile.pages)
    if len(tiles) > _MOST_TILES:  # Only the top level can be so wide.
        tiles, rest = tiles[: _MOST_TILES - 1], tiles[_MOST_TILES - 1 :]
        tiles.append(Tile((), f"{len(rest):,} others", _pages_in(catalogue, [tile.path for tile in rest])))
    boxes = _divide([tile.pages for tile in tiles], (0, 0, 100, 100))
    return [replace(tile, box=box) for tile, box in zip(tiles, boxes, strict=True)]


def pages_at(catalogue: Catalogue, path: CategoryPath) -> int:
    """How many pages are in it and in none of its children. At the top, those have no category."""
    return len(catalogue.members[path]) - _pages_in(catalogue, catalogue.children.get(path, []))


def _pages_in(catalogue: Catalogue, paths: Sequence[CategoryPath]) -> int:
    """A page may be in several."""
    return len(np.unique(np.concatenate([catalogue.members[path] for path in paths]))) if paths else 0


def _divide(sizes: Sequence[int], box: Box) -> Iterator[Box]:
    if len(sizes) < 2:
        yield from (box for _ in sizes)
        return
    total, (x, y, width, height) = sum(sizes), box
    cut = min(range(1, len(sizes)), key=lambda end: abs(2 * sum(sizes[:end]) - total))
    share = sum(sizes[:cut]) / total
    if width > height:
        yield from _divide(sizes[:cut], (x, y, width * share, height))
        yield from _divide(sizes[cut:], (x + width * share, y, width * (1 - share), height))
    else:
        yield from _divide(sizes[:cut], (x, y, width, height * share))
        yield from _divide(sizes[cut:], (x, y + height * share, width, height * (1 - share)))
