"""Removes chosen lines for reasons that show only in the choice as a whole."""

from collections.abc import Iterable
from itertools import accumulate, compress
from operator import mul

from pipelines.text.hints import Hint
from pipelines.text.main_text.outline import Box, Outline

_SHARING, _RELATED, _VERBATIM = int(Hint.SHARING), int(Hint.RELATED), int(Hint.CODE | Hint.TABLE)
_SENTENCE, _PARAGRAPH, _ARTICLE = 40, 100, 500
"""Sizes in bytes."""
_FEWEST_PARAGRAPHS, _MOST_OF_PROSE, _MOST_LINKS_PER_PROSE = 3, 0.8, 5


def without_extras(chosen: list[bool], outline: Outline) -> list[bool]:
    extras = outline.inside(_extras(chosen, outline))
    return [own and not extra for own, extra in zip(chosen, extras, strict=True)]


def without_copies(chosen: list[bool], outline: Outline) -> list[bool]:
    """Pages repeat an element for another size of screen, or for a carousel. A line of a refrain is no element."""
    lines, result = outline.lines, chosen.copy()
    verbatim = outline.inside(outline.hinted(_VERBATIM))
    firsts = {lines[number]: number for number in reversed(range(len(lines))) if chosen[number]}
    for first, last, _ in outline.boxes:
        if last - first == 1 and chosen[first] and outline.sizes[first] >= _SENTENCE and not verbatim[first]:
            result[first] = firsts[lines[first]] == first
    return result


def _extras(chosen: list[bool], outline: Outline) -> list[Box]:
    """Share buttons, and the links to other articles that follow one. These can outweigh a short article."""
    if not outline.hints & _SHARING and not any(compress(outline.link_shares, chosen)):
        return []
    kept = list(map(mul, outline.sizes, chosen))
    linked = list(map(mul, kept, outline.link_shares))
    paragraphs = [size - links if size - links >= _PARAGRAPH else 0 for size, links in zip(kept, linked, strict=True)]
    sizes, links, prose = _running(kept), _running(linked), _running(paragraphs)
    extras = [
        (first, last, hints)
        for first, last, hints in outline.hinted(_SHARING)
        if prose[last] == prose[first] and sizes[last] - sizes[first] < sizes[-1] / 5
    ]
    # A page with next to no prose is there for its links.
    if prose[-1] < max(_ARTICLE, links[-1] / _MOST_LINKS_PER_PROSE):
        return extras
    after = [box for box in outline.hinted(_RELATED) if prose[box[1]] == prose[box[0]]]
    article = next((box for box in outline.boxes if prose[box[1]] - prose[box[0]] >= _MOST_OF_PROSE * prose[-1]), None)
    if article and sum(map(bool, paragraphs[article[0] : article[1]])) >= _FEWEST_PARAGRAPHS:
        after.append((article[1], len(chosen), 0))
    return extras + [box for box in after if links[box[1]] - links[box[0]] > (sizes[box[1]] - sizes[box[0]]) / 2]


def _running(values: Iterable[float]) -> list[float]:
    return list(accumulate(values, initial=0.0))
