"""Counts the structure that Markdown keeps, checks that it says what the main text says, and times it.

    python benchmarks/markdown_text.py CORPUS [--folds 3,4] [--every N] [--peer]

CORPUS is JSON Lines with `url`, `html` and `fold`. A heading, list item, table, <pre> or quote is expected where a
standard HTML parser finds it and the text under test has it as whole lines. It is kept if the rendered Markdown has an
element of that kind with the same letters and digits. Text that the page has twice, as in a table of contents, is not
counted. A table counts if it has two rows of two cells with text and no table inside, so some only lay out a page.
--peer scores trafilatura, which must be installed, on the text that it chooses itself.
"""

import argparse
import json
import re
import time
from collections import Counter, defaultdict
from itertools import accumulate, islice

import turbohtml
from markdown_it import MarkdownIt

from pipelines.db import bodies
from pipelines.db.tables import Page, RawResponse
from pipelines.exporting.markdown import markdown_text
from pipelines.formats.incoming import open_input
from pipelines.records import RENDERED_TYPE
from pipelines.text.extract import extract_html

KINDS = {"headings": "h1,h2,h3,h4,h5,h6", "list items": "li", "tables": "table", "code": "pre", "quotes": "blockquote"}
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def is_grid(table: turbohtml.Element) -> bool:
    widths = [sum(bool(cell.text.strip()) for cell in row.select("td,th")) for row in table.select("tr")]
    return sum(width > 1 for width in widths) > 1 and not table.select("table")


def elements(page: turbohtml.Document) -> dict[str, set[str]]:
    return {
        kind: {letters(each.text) for each in page.select(selector) if kind != "tables" or is_grid(each)} - {""}
        for kind, selector in KINDS.items()
    }


def shown(markdown: str) -> str:
    return turbohtml.parse(f"<body>{RENDERER.render(markdown)}").select("body")[0].text


def score(counts: dict[str, Counter[str]], html: str, markdown: str) -> None:
    lines = list(filter(None, map(letters, shown(markdown).split("\n"))))
    text, edges = "".join(lines), {0, *accumulate(map(len, lines))}
    page = turbohtml.parse(html)
    for unshown in page.select("head,script,style"):
        unshown.extract()
    in_html, everything = elements(page), letters(page.text)
    for kind, written in elements(turbohtml.parse(RENDERER.render(markdown))).items():
        expected = {each for each in in_html[kind] if everything.count(each) == 1 and has_lines(text, edges, each)}
        counts[kind].update(expected=len(expected), kept=len(expected & written), written=len(written))


def has_lines(text: str, edges: set[int], wanted: str) -> bool:
    start = -1
    while (start := text.find(wanted, start + 1)) >= 0:
        if start in edges and start + len(wanted) in edges:
            return True
    return False


def stored(row: dict[str, str]) -> tuple[Page, RawResponse]:
    content = extract_html(row["html"], row["url"], {})
    page = Page(row["url"], row["url"], "", content.title, content.text, "", "", boilerplate=content.boilerplate)
    body = bodies.pack(row["html"].encode(errors="replace"))
    return page, RawResponse(row["url"], 200, (("Content-Type", RENDERED_TYPE),), body)


def peer_markdown(html: str) -> str:
    import trafilatura

    return trafilatura.extract(html, output_format="markdown") or ""


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--folds", default="0,1,2,3,4")
    parser.add_argument("--every", type=int, default=1, help="take one page in N")
    parser.add_argument("--peer", action="store_true")
    arguments = parser.parse_args()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    pages, differing, seconds = 0, 0, 0.0
    with open_input(arguments.corpus) as file:
        rows = (row for row in map(json.loads, file) if str(row["fold"]) in arguments.folds.split(","))
        for row in islice(rows, 0, None, arguments.every):
            page, response = (None, None) if arguments.peer else stored(row)
            start = time.process_time()
            markdown = markdown_text(page, response) if page else peer_markdown(row["html"])
            pages, seconds = pages + 1, seconds + time.process_time() - start
            if page and shown(markdown).split() != page.main_text.split():
                differing += 1
                print("other words:", row["url"])
            score(counts, row["html"], markdown)
    print(f"{pages} pages, {1000 * seconds / pages:.1f} ms each")
    if not arguments.peer:
        print(f"{differing} differ from the main text")
    for kind, count in counts.items():
        share = count["kept"] / (count["expected"] or 1)
        print(f"{kind:11} {count['kept']:5} of {count['expected']:5} kept ({share:.1%}), {count['written']} written")


if __name__ == "__main__":
    main()
