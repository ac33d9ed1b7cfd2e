"""A category's children as rectangles whose areas are their sizes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from classifiers.documents import CategoryPath
from crawler.web.catalogue import Catalogue

_MOST_TILES = 60
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Tile:
    path: CategoryPath
    pages: int
    accuracy: float | None
    box: Box
    """Left, top, width and height, in percent."""


def tiles_of(catalogue: Catalogue) -> list[Tile]:
    """The deepest level of the tree that fits; of a very wide top level, the largest."""
    level = catalogue.children.get((), [])
    while (below := [each for path in level for each in catalogue.children.get(path, [path])]) != level:
        if len(below) > _MOST_TILES:
            break
        level = below
    level = sorted(level, key=lambda path: -len(catalogue.members[path]))[:_MOST_TILES]
    sizes = [len(catalogue.members[path]) for path in level]
    boxes = _divide(sizes, (0, 0, 100, 100))
    return [
        Tile(path, size, catalogue.accuracy(path), box) for path, size, box in zip(level, sizes, boxes, strict=True)
    ]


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
