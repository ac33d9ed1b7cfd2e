"""Which runs of text each element holds, from a stream of tags that may be closed badly or not at all."""

from collections.abc import Callable

from turbohtml import Token

Opened = tuple[str, Token | None, int]
"""An element's tag, the token of its start tag, and its first run."""
Element = tuple[str, int, int, int]
"""Its tag, its hints, its first run, and the run after its last. Tokens are large, and slow a page down if kept."""

HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6"])
CELLS = frozenset(["td", "th"])
PREFORMATTED = frozenset(["pre", "xmp", "listing", "plaintext", "textarea"])
_BLOCK_NAMES = """
    address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption figure
    footer form header hgroup hr legend li main marquee menu nav ol optgroup option p section select summary table tr ul
    """
BLOCKS = frozenset([*_BLOCK_NAMES.split(), *HEADINGS, *CELLS, *PREFORMATTED])
_EMPTY_NAMES = "area base br col embed frame head hr html img input link meta param source track wbr"
NEVER_OPEN = frozenset(_EMPTY_NAMES.split())
"""With <html> and <head>, which are often left open or closed early, and say nothing about the text."""

_TABLE = frozenset(["table"])
_ROW_GROUPS = frozenset(["thead", "tbody", "tfoot"])
_PARAGRAPH = frozenset(["p"])
IMPLIED_ENDS = {
    **dict.fromkeys(BLOCKS - {"br", "select", "textarea", "marquee"}, (_PARAGRAPH, BLOCKS - _PARAGRAPH)),
    **dict.fromkeys(HEADINGS, (_PARAGRAPH | HEADINGS, BLOCKS - _PARAGRAPH - HEADINGS)),
    **dict.fromkeys(["dt", "dd"], (frozenset(["dt", "dd"]), _TABLE | {"dl"})),
    **dict.fromkeys(CELLS, (CELLS, _TABLE | {"tr"})),
    **dict.fromkeys(_ROW_GROUPS, (_ROW_GROUPS, _TABLE)),
    "tr": (frozenset(["tr"]), _TABLE | _ROW_GROUPS),
    "li": (frozenset(["li"]), _TABLE | {"ul", "ol", "menu", "dir"}),
    "option": (frozenset(["option"]), frozenset(["select", "optgroup"])),
}
"""A start tag ends the nearest open element of the first kinds, unless one of the second kinds is nearer."""
_FARTHEST = 50
"""How far down the stack a tag looks, so that deep nesting stays linear."""


class Elements:
    def __init__(self, hints_of: Callable[[str, Token], int]) -> None:
        self.hints_of = hints_of
        """Called once for each element that goes into `closed`."""
        self.open: list[Opened] = [("", None, 0)]
        self.closed: list[Element] = []
        """Those that hold text, and every table cell, each after the ones inside it."""

    def end(self, tag: str, at: int) -> None:
        # What follows </body> is still in the body, and a stray end tag in a cell does not reach outside its table.
        if tag != "body" and tag not in NEVER_OPEN:
            self.end_nearest(HEADINGS if tag in HEADINGS else frozenset([tag]), _TABLE, at)

    def end_nearest(self, tags: frozenset[str], barriers: frozenset[str], at: int) -> None:
        stack = self.open
        for depth in range(len(stack) - 1, max(len(stack) - _FARTHEST, 0), -1):
            if (tag := stack[depth][0]) in tags:
                self.end_from(depth, at)
                return
            if tag in barriers:
                return

    def end_from(self, depth: int, at: int) -> None:
        while len(self.open) > depth:
            tag, token, start = self.open.pop()
            if token and (at > start or tag in CELLS):
                self.closed.append((tag, self.hints_of(tag, token), start, at))
