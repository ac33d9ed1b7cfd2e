"""A page as its lines, and the elements around them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, pairwise
from operator import mul, or_

from pipelines.text.elements import Element
from pipelines.text.hints import HIDDEN
from pipelines.text.runs import Runs

Box = tuple[int, int, int]
"""An element that holds whole lines: its first line, the line after its last, and its hints."""


@dataclass(frozen=True, slots=True)
class Outline:
    lines: list[str]
    starts: list[int]
    """Each line's first run, and then the number of runs."""
    sizes: list[int]
    """In bytes of UTF-8, by which a sentence is about as long in Japanese as in English."""
    link_shares: list[float]
    boxes: list[Box]
    """Inner ones first. Elements that hold the same lines are one box."""
    linked: list[bool]
    """For each run."""
    hints: int
    """Of all the boxes together."""

    def inside(self, boxes: Iterable[Box]) -> list[bool]:
        """For each line, whether it is in any of the boxes."""
        marks, done = [False] * len(self.lines), 0
        for first, last, _ in sorted(boxes):
            if last > done:
                start = first if first > done else done
                marks[start:last], done = [True] * (last - start), last
        return marks

    def hinted(self, hints: int) -> list[Box]:
        """The boxes that have any of these."""
        return [box for box in self.boxes if box[2] & hints] if hints & self.hints else []

    def innermost_hints(self) -> list[int]:
        """For each line, those of the smallest box around it that has any."""
        # Backwards, outer boxes come first and later lines before earlier ones.
        waiting = [box for box in self.boxes if box[2]]
        around: list[Box] = [(0, len(self.lines), 0)]
        hints = [0] * len(self.lines)
        for line in reversed(range(len(self.lines))):
            while around[-1][0] > line:
                around.pop()
            while waiting and waiting[-1][1] > line:
                around.append(waiting.pop())
            hints[line] = around[-1][2]
        return hints

    def links_in(self, first: int, last: int) -> int:
        return sum(self.linked[self.starts[first] : self.starts[last]])


def outline_of(runs: Runs, elements: Sequence[Element]) -> Outline:
    count = len(runs.texts)
    starts = [run for run, gap in enumerate(runs.gaps) if "\n" in gap] + [count]
    lines = runs.text(0, count).split("\n")[1:]
    lengths = list(map(len, runs.texts))
    written = list(accumulate(lengths, initial=0))
    linked = list(accumulate(map(mul, lengths, runs.linked), initial=0))
    # By what is written before it, since a hidden run at an element's edge makes no difference.
    line_at = {written[run]: line for line, run in enumerate(starts)}
    line_of = list(map(line_at.get, written))
    boxes: dict[tuple[int, int], int] = {}
    for _, each, start, end in elements:
        if (first := line_of[start]) is not None and (last := line_of[end]) and first < last:
            if (held := (first, last)) not in boxes:
                boxes[held] = each
            elif each:
                boxes[held] |= each
    return Outline(
        lines,
        starts,
        list(map(len, map(str.encode, lines))),
        [(linked[end] - linked[start]) / (written[end] - written[start]) for start, end in pairwise(starts)],
        [(first, last, each if each < HIDDEN else each - HIDDEN) for (first, last), each in boxes.items()],
        runs.linked,
        reduce(or_, set(boxes.values()), 0),
    )
