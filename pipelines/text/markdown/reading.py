"""The text that Markdown shows."""

from markdown_it import MarkdownIt

# What shiwake never writes is read as text, so that no link's target or comment goes unseen.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["link", "image", "reference", "autolink"])


def plain_text(markdown: str) -> str:
    """With a line for each block, and tabs between a row's cells, like a page's text."""
    pieces, in_row = [], False
    for token in _PARSER.parse(markdown):
        if token.type == "inline":
            pieces += ["\n" if each.type.endswith("break") else each.content for each in token.children or ()]
            pieces.append("\t" if in_row else "\n")
        elif token.type in ("tr_open", "tr_close"):
            in_row = token.type == "tr_open"
            pieces.append("\n")
        else:
            pieces.append(token.content)
    return "\n".join(filter(None, map(str.rstrip, "".join(pieces).split("\n"))))
