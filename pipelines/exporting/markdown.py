"""Stored pages' main text as Markdown. Every word comes from the stored text, so what a pipeline removed stays out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from pipelines.corpus.stored_pages import as_incoming
from pipelines.db.tables import Page, RawResponse
from pipelines.options import Options
from pipelines.text.decoding import decode
from pipelines.text.markdown.alignment import align
from pipelines.text.markdown.blocks import Code, Line, Paragraph
from pipelines.text.markdown.reading import plain_text
from pipelines.text.markdown.structure import lines_of
from pipelines.text.markdown.writing import write
from pipelines.workers.process import restart_clock

# Extraction leaves none of these, but a pipeline may write them.
_OTHER_LINE_BREAKS = re.compile("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")


def markdown_texts(options: Options, pages: Sequence[tuple[Page, RawResponse | None]]) -> list[str]:
    """A worker's job."""
    texts = []
    for page, response in pages:
        restart_clock()
        texts.append(markdown_text(page, response))
    return texts


def markdown_text(page: Page, response: RawResponse | None) -> str:
    """Without a response it is plain paragraphs, which is also what to write where the job fails."""
    original: list[Line] = []
    if response:
        given = as_incoming(page, response)
        source, kind = decode(given.body, given.content_type), given.content_type.partition(";")[0].strip().lower()
        if kind == "text/markdown":
            if (words := page.main_text.split()) == source.split() or words == plain_text(source).split():
                return source
        elif kind != "text/plain":
            original = lines_of(source)
    sources = align(page.text.split("\n"), [line.text for line in original]) if original else {}
    return write(
        _edited(original[sources[number]], text) if number in sources else Line(text, Paragraph())
        for number, text in _main_lines(page)
    )


def _main_lines(page: Page) -> Iterator[tuple[int, str]]:
    """The lines of `page.main_text`, each after its number in `page.text`."""
    edges = [0, *(edge for each in page.boilerplate for edge in each), len(page.text)]
    parts = [page.text[start:end] for start, end in pairwise(edges)]
    if not "".join(parts[::2]).strip():
        parts = [page.text]
    numbers, passed = [0], 0
    for index, part in enumerate(parts):
        first, passed = passed + 1, passed + part.count("\n")
        if index % 2 == 0:
            numbers += range(first, passed + 1)
    return zip(numbers, _OTHER_LINE_BREAKS.sub(" ", "".join(parts[::2])).split("\n"), strict=True)


def _edited(line: Line, stored: str) -> Line:
    if isinstance(line.block, Code):
        # The page's own line has spacing that the stored one may have lost.
        if line.text.split() == stored.split():
            return line
        stored = line.text[: -len(line.text.lstrip())] + stored.lstrip()
    return replace(line, text=stored)
