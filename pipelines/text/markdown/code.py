"""Finding code blocks, which highlighters build from all sorts of elements, and the language that a page names."""

import re
from collections.abc import Iterator, Sequence

from pipelines.text.elements import CELLS, HEADINGS, PREFORMATTED
from pipelines.text.markdown.blocks import Code
from pipelines.text.markdown.tree import Node

_PROSE = HEADINGS | {"p", "blockquote", "th"}
_NAMES_CODE = re.compile(r"code|highlight|syntax|hljs|prettyprint|\bcm-content|\bace_|\bview-lines|crayon", re.I)
NAMES_LINE = re.compile(r"(?<![a-zA-Z])line(?![a-z]|-(?:clamp|height|num))|(?<=[a-z])Line(?![a-z])")
_KEEPS_SPACES = re.compile(r"white-space\s*:\s*pre", re.I)
_NAME = r"([A-Za-z][\w+#.-]{0,23})(?![^\s;])"
_BEFORE_NAME = "lang(?:uage)?[-:]|highlight-(?:source-)?|brush: ?|(?:sourceCode|syntaxhighlighter(?: nogutter)?) +"
_LANGUAGE = re.compile(rf"(?<!\S)(?:{_BEFORE_NAME}){_NAME}", re.A)
_LANGUAGE_ATTRIBUTES = ("data-language", "data-lang", "data-code-language", "data-tagsearch-lang")
_NO_LANGUAGE = frozenset(["none", "default", "auto", "undefined", "null", "generic", "plain", "plaintext", "text"])
_MOST_WRAPPERS = 4


def code_blocks(nodes: Sequence[Node]) -> dict[Node, Code]:
    """`nodes` has each after those inside it. One block may be inside another."""
    blocks: dict[Node, Code] = {}
    parents = {child: node for node in nodes for child in node.children}
    # For each node, the lines of code marked as such in it, and whether it holds what no code block does.
    marked: dict[Node, int] = {}
    mixed: set[Node] = set()
    for node in nodes:
        lines, names = node.lines, node.attr("class")
        inside = sum(marked.get(child, 0) for child in node.children)
        is_mixed = any(child in mixed for child in node.children)
        if node.whole and (node.tag in PREFORMATTED or (not is_mixed and _is_built_as_code(node, inside))):
            blocks[node] = Code(_language(node, parents))
        if is_mixed or node.tag in _PROSE or (node in blocks and lines > 1):
            mixed.add(node)
        is_line = 0 < lines <= 2 and (node.tag in PREFORMATTED or NAMES_LINE.search(names))
        marked[node] = 1 if is_line and inside < 2 else min(inside, lines)
    return blocks


def _is_built_as_code(node: Node, marked_lines: int) -> bool:
    lines, style = node.lines, node.attr("style")
    if node.tag == "code":
        return lines > 1 or bool(_LANGUAGE.search(node.attr("class")))
    if "monospace" in style and _KEEPS_SPACES.search(style):
        return True
    if node.tag == "table" and lines == 1:
        # One line of code, on a row with its number.
        is_named = any(_NAMES_CODE.search(cell.attr("class")) for cell in node.find(CELLS))
        return any(node.find(PREFORMATTED, ["table"])) or (is_named and marked_lines > 0)
    # Up to half of the lines may be a gutter's numbers.
    return marked_lines >= max(2, lines / 2) and bool(_NAMES_CODE.search(node.attr("class")))


def _language(block: Node, parents: dict[Node, Node]) -> str:
    for node in _nearby(block, parents):
        names = [match[1] for each in _LANGUAGE_ATTRIBUTES if (match := re.fullmatch(_NAME, node.attr(each), re.A))]
        for name in map(str.lower, names + _LANGUAGE.findall(node.attr("class"))):
            if name not in _NO_LANGUAGE:
                return name
    return ""


def _nearby(block: Node, parents: dict[Node, Node]) -> Iterator[Node]:
    yield from (child for child in block.children if child.tag == "code")
    yield (node := block)
    for _ in range(_MOST_WRAPPERS):
        # A wrapper may add a caption, a button and a gutter. A larger element's `lang-en` is about its prose.
        if node not in parents or (node := parents[node]).size > 2 * block.size + 20 or node.tag == "body":
            return
        yield node
