"""Which lines of a page are its main text."""

from collections import Counter, defaultdict
from itertools import accumulate, compress, islice
from operator import mul, or_
from typing import TYPE_CHECKING

from pipelines.text.hints import Hint
from pipelines.text.main_text.outline import Outline
from pipelines.text.main_text.rules import Rules
from pipelines.text.main_text.trimming import without_copies, without_extras

if TYPE_CHECKING:
    from pipelines.text.main_text.model import Network

_FEWEST_LINES, _FEWEST_NAMED, _FEWEST_BYTES = 40, 10, 200
_NAMED = ~int(Hint.H1 | Hint.HEADING | Hint.PARAGRAPH | Hint.LIST | Hint.ITEM | Hint.TABLE | Hint.CODE | Hint.QUOTE)
_WHOLES, _TABLE, _H1 = int(Hint.LIST | Hint.TABLE | Hint.CODE), int(Hint.TABLE), int(Hint.H1)
_POSTS = int(Hint.POST | Hint.COMMENT)
_SAID = _POSTS | int(Hint.PARAGRAPH | Hint.PROSE | Hint.CONTENT)
_BYLINE_LINES, _FEWEST_POSTS = 10, 5


def main_lines(outline: Outline, title: str, network: "Network | None" = None) -> list[bool]:
    """Never none of them. `network` is for measuring others than the shipped one."""
    if len(outline.lines) < 2:
        return [True] * len(outline.lines)
    rules = Rules(outline)
    named = (box for box in outline.boxes if box[2] & _NAMED and not rules.never[box[0]])
    # The network has seen no page that is this short, or that names so few of its parts, as pages of the 1990s do.
    if rules.never.count(False) < _FEWEST_LINES or len(list(islice(named, _FEWEST_NAMED))) < _FEWEST_NAMED:
        chosen = without_extras(rules.main_lines(), outline)
    else:
        # Only workers need to pay for NumPy.
        from pipelines.text.main_text.model import likeliest_lines

        chosen = likeliest_lines(outline, title, rules.never, network)
        chosen = without_copies(_completed(_with_all_posts(chosen, outline), outline, rules.never), outline)
        chosen = without_extras(chosen, outline)
        # On a page of links it may take the one sentence there is.
        if sum(compress(outline.sizes, chosen)) < _FEWEST_BYTES:
            chosen = list(map(or_, chosen, rules.main_lines()))
    return chosen if any(chosen) else [True] * len(chosen)


def _with_all_posts(chosen: list[bool], outline: Outline) -> list[bool]:
    """The network doubts short replies and the end of a long thread, so a post's lines go with most of their like."""
    posts = outline.hinted(_POSTS)
    repeats = Counter(hints for _, _, hints in posts)
    in_post = outline.inside(box for box in posts if repeats[box[2]] >= _FEWEST_POSTS)
    if not any(in_post):
        return chosen
    kinds = outline.innermost_hints()
    alike: defaultdict[int, list[int]] = defaultdict(list)
    for line in compress(range(len(chosen)), in_post):
        if kinds[line] & _SAID and outline.link_shares[line] < 0.5:
            alike[kinds[line]].append(line)
    added = {line for lines in alike.values() if 2 * sum(chosen[n] for n in lines) > len(lines) for line in lines}
    return [own or line in added for line, own in enumerate(chosen)]


def _completed(chosen: list[bool], outline: Outline, never: list[bool]) -> list[bool]:
    """With the headline, and all of each list, table and block of code that is mostly chosen or amid chosen lines."""
    sizes, kept, linked = (
        list(accumulate(each, initial=0.0))
        for each in (outline.sizes, map(mul, outline.sizes, chosen), map(mul, outline.sizes, outline.link_shares))
    )
    wholes = []
    for first, last, hints in outline.hinted(_WHOLES | _H1):
        size, links = sizes[last] - sizes[first], linked[last] - linked[first]
        if hints & _H1:
            is_wanted = last - first < 4 and links < size / 2 and any(chosen[last : last + _BYLINE_LINES])
        else:
            is_between = first > 0 and last < len(chosen) and chosen[first - 1] and chosen[last]
            is_layout = hints & _TABLE and size > sizes[-1] / 2
            is_wanted = not is_layout and (kept[last] - kept[first] > size / 2 or (is_between and links < size / 2))
        if is_wanted:
            wholes.append((first, last, hints))
    return [(own or whole) and not out for own, whole, out in zip(chosen, outline.inside(wholes), never, strict=True)]
