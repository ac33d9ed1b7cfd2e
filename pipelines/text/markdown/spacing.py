"""What a page's text leaves out: blank lines, indentation, and whether a <br>, a block or a row ended a line."""

from collections import Counter
from collections.abc import Iterator

from turbohtml import Token, TokenType

from pipelines.text.hints import hints_of
from pipelines.text.markdown.code import NAMES_LINE
from pipelines.text.markup import LINE_ENDS, Markup
from pipelines.text.runs import split_lines

_WIDEST_SPACE = 200


class SpacedMarkup(Markup):
    """Watches the tokens go by, so that a crawl, which reads with `Markup`, pays nothing for this."""

    def __init__(self, html: str) -> None:
        self.blanks = Counter[int]()
        """The blank lines before a run."""
        self.spaces: dict[int, str] = {}
        """The white space before a run, on its line."""
        self.new_blocks: set[int] = set()
        """The runs that follow the edge of a block."""
        self.row_edges: list[tuple[int, int]] = []
        """The line and column of each <tr> and </tr>. Old pages have rows with only one of the two."""
        self.openings: list[Token] = []
        """The start tag of each closed element."""
        self._open_lines: dict[str | None, tuple[int, int]] = {}
        self._line_start = 0
        self._space = ""
        super().__init__(html, {}, self._keep)

    def _keep(self, tag: str, opening: Token) -> int:
        self.openings.append(opening)
        return hints_of(tag, opening)

    def _read(self, tokens: Iterator[Token]) -> None:
        super()._read(self._watched(tokens))

    def _watched(self, tokens: Iterator[Token]) -> Iterator[Token]:
        texts = self.runs.texts
        for token in tokens:
            run = len(texts)
            yield token
            if token.type is TokenType.TEXT:
                self._note_text(token.data or "", run)
            elif token.tag == "br":
                self._break_line(run)
            elif token.tag in LINE_ENDS:
                self._note_empty_line(token, run)
                if token.tag == "tr":
                    self.row_edges.append((token.line, token.col))
                self.new_blocks.add(run)
                self._line_start, self._space = run, ""

    def _note_empty_line(self, token: Token, run: int) -> None:
        """Highlighters that make a row or a <div> of each line leave that of a blank line empty."""
        now = run, self.blanks[run]
        if token.type is TokenType.END_TAG:
            self.blanks[run] += self._open_lines.pop(token.tag, None) == now
        elif token.tag == "tr" or (token.tag == "div" and NAMES_LINE.search(token.attr("class") or "")):
            self._open_lines[token.tag] = now

    def _note_text(self, text: str, run: int) -> None:
        """`run` is the first that was made of the text, if any was."""
        written = len(self.runs.texts)
        if self._preformatted:
            lines = split_lines(text)
        elif "\n" in text:
            # The spaces around a line break indent the HTML. Only those that do not collapse were meant to be seen.
            words = text.lstrip()
            lines = [" " * text.count("\xa0", 0, len(text) - len(words)) + words.rstrip()]
        else:
            lines = [text.replace("\xa0", " ")]
        for number, line in enumerate(lines):
            if number:
                self._break_line(run)
            if (words := line.lstrip()) and run < written:
                self.spaces[run] = self._space + line[: -len(words)]
                self._space = words[len(words.rstrip()) :]
                run += 1
            elif not words and len(self._space) < _WIDEST_SPACE:
                self._space += line

    def _break_line(self, run: int) -> None:
        self.blanks[run] += run == self._line_start
        self._line_start, self._space = run, ""
