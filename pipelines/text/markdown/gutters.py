"""Line numbers beside code. They are words of the text, so they stay, but out of the code's way."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from pipelines.text.markdown.blocks import Code, Line, Paragraph


def is_number(line: Line) -> bool:
    return (text := line.text.strip()).isdecimal() and len(text) < 7


def fold_gutters(lines: Sequence[Line]) -> None:
    """Numbers that all come before their code become one paragraph."""
    for numbers, following in pairwise(list(group) for _, group in groupby(lines, is_number)):
        block, code = next(groupby(following, attrgetter("block")))
        is_before_code = is_number(numbers[0]) and isinstance(block, Code) and numbers[-1].block is not block
        if is_before_code and len(numbers) >= len(list(code)) and _count_up(numbers):
            gutter = Paragraph(" ")
            for line in numbers:
                line.block = gutter


def has_numbers_between(code: Sequence[Line]) -> bool:
    """Whether each line's number is on a line of its own, above it."""
    numbers = list(filter(is_number, code))
    return 2 <= len(code) - len(numbers) <= len(numbers) and is_number(code[0]) and _count_up(numbers)


def _count_up(numbers: Sequence[Line]) -> bool:
    return len(numbers) > 1 and all(int(b.text.strip()) == int(a.text.strip()) + 1 for a, b in pairwise(numbers))
