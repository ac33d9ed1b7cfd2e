"""Numbers that describe each line: its shape, the elements around it and its neighbours. None reads a word of it.

Until the end, a row is a feature and a column is a line, since NumPy is quick only along long rows.
"""

from collections.abc import Iterable
from itertools import chain, repeat
from operator import contains, itemgetter

import numpy as np
from numpy.typing import NDArray

from pipelines.text.hints import Hint
from pipelines.text.main_text.outline import Outline

Matrix = NDArray[np.float32]
_SENTENCE_ENDS, _LEAD_INS, _ELLIPSES = frozenset('.!?。！？」）)”"'), frozenset(":：?？"), ("...", "…", "…]")
_SIZE_CLASSES = np.array([2, 4, 10, 30, 100])
"""Boxes are told apart by how many lines they hold: a card, a section, a column."""
_WINDOWS = (1, 3, 10)


class Surroundings:
    """Sums over ranges of lines. They all come from running totals, so that deep nesting stays linear."""

    def __init__(self, outline: Outline) -> None:
        self.count = len(outline.lines)
        self.sizes = np.fromiter(outline.sizes, np.float32, self.count)
        boxes = np.fromiter(chain.from_iterable(outline.boxes or [(0, self.count, 0)]), np.int64)
        self.first, self.last, self.hints = boxes.reshape(-1, 3).T.copy()
        total = _running(self.sizes)
        self.shares = ((total[self.last] - total[self.first]) / total[-1]).astype(np.float32)

    def spread(self, boxes: NDArray[np.intp], kinds: NDArray[np.intp], values: Matrix, kind_count: int) -> Matrix:
        """For each row of values, kind of box and line, the sum of the values of such boxes around that line."""
        starts = kinds * self.count
        edges = np.concatenate([starts + self.first[boxes], starts + self.last[boxes]])
        order = edges.argsort()
        # A sum changes only at the edge of a box, so it is worked out there and repeated up to the next.
        levels = _running(np.concatenate([values, -values], axis=1).take(order, axis=1)).astype(np.float32)
        places = np.concatenate([[0], edges[order], [kind_count * self.count]])
        return levels.repeat(places[1:] - places[:-1], axis=1).reshape(len(values), kind_count, self.count)

    def context(self, values: Matrix) -> Matrix:
        """Each row's mean in the boxes of each size around a line, in its neighbours, and on the page."""
        weights, count, far = np.sqrt(self.sizes), self.count, max(_WINDOWS)
        totals = _running(np.concatenate([values * weights, weights[None]]))
        classes = _SIZE_CLASSES.searchsorted(self.last - self.first, "right")
        boxes = classes.nonzero()[0]
        sums = totals.take(self.last[boxes], axis=1) - totals.take(self.first[boxes], axis=1)
        around = self.spread(boxes, classes[boxes] - 1, (sums / sums[-1]).astype(np.float32), len(_SIZE_CLASSES))
        padded = totals.take(np.arange(-far, count + 1 + far), axis=1, mode="clip")
        before = [totals[:, :-1] - padded[:, far - width :][:, :count] for width in _WINDOWS]
        after = [padded[:, far + 1 + width :][:, :count] - totals[:, 1:] for width in _WINDOWS]
        parts = np.array([*around.swapaxes(0, 1), *before, *after, totals[:, -1:].repeat(count, axis=1)], np.float32)
        means: Matrix = np.divide(parts[:, :-1], np.maximum(parts[:, -1:], 0.5))
        # Where there is no such box or neighbour, the line stands for it.
        np.copyto(means, values, where=parts[:, -1:] <= 0.5)
        return means.reshape(-1, count)


def features_of(outline: Outline, around: Surroundings, title: str) -> Matrix:
    """A row for each line."""
    lines, sizes, count = outline.lines, around.sizes, around.count
    numbers, ends = np.arange(count), list(map(itemgetter(-1), lines))
    firsts = np.fromiter(map(dict[str, int]().setdefault, lines, range(count)), np.intp, count)
    repeats = np.bincount(firsts)[firsts]
    links = np.fromiter(outline.link_shares, np.float32, count)
    prose = ((sizes * (1 - links) - 40) / 80).clip(0, 1)
    sentences = _flags(map(_SENTENCE_ENDS.__contains__, ends))
    shape = np.array([links, prose, np.log(sizes) / 5, sentences, repeats > 1], np.float32)
    hinted = _hints(around)
    titled = _flags([line in title and len(line) > 8 for line in lines])
    heads = hinted[_row(Hint.H1)] > 0.01
    head = int((heads * 2 + titled * 1.5 + (heads & titled) * 2 - (links > 0.5) * heads * 1.9).argmax())
    mass = _running(prose * sizes + 0.01)
    mass = mass / mass[-1]
    box_mass = (mass[around.last] - mass[around.first]).astype(np.float32)
    holds_head = (around.first <= head) & (head < around.last)
    # The smallest box with the headline and this line, and the smallest with most of the prose and this line.
    inside = _chained(around, [holds_head, box_mass > 0.5, box_mass > 0.8])
    starts = np.fromiter(outline.starts, np.intp, count + 1)
    own = np.array(
        [
            firsts < numbers,
            np.log(repeats) / 2,
            _flags(["©" in line or "opyright" in line for line in lines]),
            _flags(map(str.endswith, lines, repeat(_ELLIPSES))),
            _flags(map(_LEAD_INS.__contains__, ends)),
            _flags(map(str.isdigit, ends)) | _flags([line.lstrip()[0].isdigit() for line in lines]),
            _flags(map(contains, lines, repeat("\t"))),
            np.log(starts[1:] - starts[:-1]) / 2,
            links > 0.95,
            sizes < 20,
            titled,
            numbers < head,
            np.log1p(abs(numbers - head)) / 5,
            numbers / count,
            mass[:-1],
            np.maximum(mass[:-1] - mass[head], 0),
        ],
        np.float32,
    )
    page = np.array(
        [
            np.log(count) / 6,
            np.log1p((prose * sizes).sum()) / 10,
            hinted[_row(Hint.MAIN)].any(),
            hinted[_row(Hint.ARTICLE)].any(),
            np.count_nonzero(hinted[_row(Hint.POST)] > 0.9) / count,
            np.count_nonzero(hinted[_row(Hint.PRODUCT)] > 0.9) / count,
            np.count_nonzero(hinted[_row(Hint.AUTHOR)] > 0.9) / count * 4,
        ],
        np.float32,
    )
    return np.concatenate([shape, own, page[:, None].repeat(count, axis=1), inside, hinted, around.context(shape)]).T


def _hints(around: Surroundings) -> Matrix:
    """Each hint twice: from small boxes, where it describes the line, and from large ones, where it says less."""
    bits = np.unpackbits(around.hints.astype("<i8").view(np.uint8), bitorder="little")
    boxes, hints = np.divmod(bits.view(np.bool_).nonzero()[0], 64)
    shares = np.sqrt(around.shares[boxes])
    sums = around.spread(boxes, hints, np.array([1 - shares, shares]), len(Hint)).reshape(-1, around.count)
    return sums.clip(0, 1, out=sums)


def _chained(around: Surroundings, chains: list[NDArray[np.bool_]]) -> Matrix:
    """Each chain marks boxes that lie one inside the next. How far out must one go to take in each line?"""
    result = np.ones((2 * len(chains), around.count), np.float32)
    lines = np.arange(around.count)
    for number, marks in enumerate(chains):
        if len(boxes := marks.nonzero()[0]):
            steps = np.maximum(
                (-around.first[boxes]).searchsorted(-lines), around.last[boxes].searchsorted(lines, "right")
            )
            result[2 * number] = np.concatenate([around.shares[boxes], [1]])[steps]
            result[2 * number + 1] = steps / (steps + 2)
    return result


def _flags(values: Iterable[bool]) -> NDArray[np.bool_]:
    return np.frombuffer(bytes(values), np.bool_)


def _row(hint: Hint) -> int:
    return hint.bit_length() - 1


def _running(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Along each row, from 0."""
    totals = np.zeros((*values.shape[:-1], values.shape[-1] + 1))
    values.cumsum(axis=-1, dtype=np.float64, out=totals[..., 1:])
    return totals
