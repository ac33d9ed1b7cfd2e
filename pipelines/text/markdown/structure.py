"""The block, lists and quotes that each line of a page is in."""

from dataclasses import dataclass, replace

from pipelines.text.elements import HEADINGS
from pipelines.text.layout import lay_out
from pipelines.text.markdown.blocks import Block, Code, Container, Heading, Item, Line, Paragraph, Quote, Table
from pipelines.text.markdown.code import code_blocks
from pipelines.text.markdown.gutters import fold_gutters
from pipelines.text.markdown.spacing import SpacedMarkup
from pipelines.text.markdown.tables import Places, data_table
from pipelines.text.markdown.tree import Node, tree_of

_LISTS = frozenset(["ul", "ol", "menu", "dir", "dl"])
# Each level indents all its lines, and markdown-it drops whatever is nested more than nine lists deep.
_DEEPEST = 8
_LONGEST_HEADING = 200


@dataclass(slots=True)
class _List:
    tag: str = "ul"
    number: int | None = None
    latest: Item | None = None
    has_definition: bool = False


@dataclass(frozen=True, slots=True)
class _Context:
    containers: tuple[Container, ...]
    list: _List

    def inside(self, container: Container) -> "_Context":
        return _Context((*self.containers, container)[:_DEEPEST], _List())


def lines_of(html: str) -> list[Line]:
    """One for each line of the text that `extract_html` gives."""
    return _Structure(SpacedMarkup(html)).lines


class _Structure:
    def __init__(self, page: SpacedMarkup) -> None:
        self.lines: list[Line] = []
        self._page, self._outline = page, lay_out(page.runs, page.elements.closed)
        roots, nodes = tree_of(page.elements.closed, page.openings, page.runs, self._outline.starts)
        self._code = code_blocks(nodes)
        self._walk(roots)
        fold_gutters(self.lines)

    def _walk(self, roots: list[Node]) -> None:
        # With a stack, since pages nest deeper than Python recurses.
        stack = [(iter(roots), len(self._outline.lines), _Context((), _List()))]
        while stack:
            children, last, context = stack[-1]
            if (node := next(children, None)) is None:
                self._add_paragraphs(last, context)
                stack.pop()
            elif node.whole:
                self._add_paragraphs(node.first, context)
                if not self._add_block(node, context):
                    stack.append((iter(node.children), node.last, _entering(node, context)))
            elif node.lines > 1:
                stack.append((iter(node.children), node.first, context))

    def _add_block(self, node: Node, context: _Context) -> bool:
        if code := self._code.get(node):
            self._add_code(node, context, code)
        elif node.tag in HEADINGS or node.attr("role") == "heading":
            level = int(node.tag[1]) if node.tag in HEADINGS else node.number("aria-level", 2)
            heading = Heading(min(max(level, 1), 6))
            # One that was left open, or that only sets the type's size, holds the text that follows.
            last = node.last if node.size <= _LONGEST_HEADING else node.first + 1
            if len(self._outline.lines[node.first]) > 2 * _LONGEST_HEADING:
                return False
            while len(self.lines) < last:
                self._add(heading, context)
            return last == node.last
        elif node.tag == "table" and (table := data_table(node, self._outline.lines, self._page.row_edges)):
            self._add_table(node, context, *table)
        else:
            return False
        return True

    def _add_code(self, node: Node, context: _Context, code: Code) -> None:
        # Old pages set whole documents in a <pre>, headings and all.
        levels = {each.first: int(each.tag[1]) for each in node.find(HEADINGS) if each.whole and each.lines == 1}
        for number in range(node.first, node.last):
            block = Heading(levels[number]) if number in levels else code
            self._add(block, context, self._spaced(number)).blanks = self._blanks(number)

    def _add_table(self, node: Node, context: _Context, table: Table, places: Places) -> None:
        for number in range(node.first, node.last):
            line = self._add(table if number in places else Paragraph(), context)
            line.row, line.columns = places.get(number, (0, ()))

    def _add_paragraphs(self, last: int, context: _Context) -> None:
        for number in range(len(self.lines), last):
            above = self.lines[-1] if number else None
            goes_on = self._page.new_blocks.isdisjoint(self._runs_before(number)) and not self._blanks(number)
            self._add(above.block if above and goes_on and isinstance(above.block, Paragraph) else Paragraph(), context)

    def _add(self, block: Block, context: _Context, text: str = "") -> Line:
        self.lines.append(Line(text or self._outline.lines[len(self.lines)], block, context.containers))
        return self.lines[-1]

    def _runs_before(self, number: int) -> range:
        """The line's first run, and any hidden ones before it."""
        starts = self._outline.starts
        return range(starts[number - 1] + 1 if number else 0, starts[number] + 1)

    def _blanks(self, number: int) -> int:
        return sum(self._page.blanks[run] for run in self._runs_before(number))

    def _spaced(self, number: int) -> str:
        runs, pieces = self._page.runs, list[str]()
        for run in range(*self._outline.starts[number : number + 2]):
            gap, space = runs.gaps[run], self._page.spaces.get(run, "")
            if pieces and "\t" in gap and run in self._page.new_blocks:
                space = f"\t{space}"  # The cell after a gutter.
            pieces += [gap and (space or gap.strip("\n\t")), runs.texts[run]]
        return "".join(pieces)


def _entering(node: Node, context: _Context) -> _Context:
    around = context.list
    if node.tag == "blockquote":
        return context.inside(Quote())
    if node.tag in _LISTS:
        # A list straight inside another is shown as part of the item before it.
        outer = context.inside(around.latest) if around.latest else context
        return replace(outer, list=_List(node.tag, node.number("start", 1) if node.tag == "ol" else None))
    if node.tag == "li":
        number = None if around.number is None else node.number("value", around.number)
        around.latest, around.number = Item(around, number), None if number is None else number + 1
        return context.inside(around.latest)
    if node.tag in ("dt", "dd") and around.tag == "dl":
        # Markdown has no definition lists: terms and their definitions make one item. With no term, <dd> only indents.
        if node.tag == "dt" and (around.has_definition or not around.latest):
            around.latest = Item(around, None)
        around.has_definition = node.tag == "dd"
        return context.inside(around.latest) if around.latest else context
    return context
