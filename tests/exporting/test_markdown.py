"""Main text as Markdown: its structure, and that it says exactly what the stored text says."""

import random
import re
import zlib

import pytest
import turbohtml
from markdown_it import MarkdownIt
from msgspec.structs import replace

from pipelines.db.tables import Page, RawResponse
from pipelines.exporting.markdown import markdown_text, markdown_texts
from pipelines.options import Options
from pipelines.text.extract import extract
from pipelines.text.markdown.reading import plain_text
from pipelines.workers.parallel import map_batches

URL = "http://tea.test/"
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
WRITTEN_TAGS = "html head body p br h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code table thead tbody tr th td"


def stored(source, content_type="text/html", encoding="utf-8"):
    """All of its text is main text."""
    body, content_type = source.encode(encoding), f"{content_type}; charset={encoding}"
    page = Page(URL, URL, "tea.test", "", extract(body, URL, content_type, {}).text, "en", "")
    return page, RawResponse(URL, 200, (("Content-Type", content_type),), zlib.compress(body))


def assert_says(markdown, text):
    shown = turbohtml.parse(RENDERER.render(markdown))
    assert shown.text.split() == text.split(), markdown
    assert {each.tag for each in shown.select("*")} <= set(WRITTEN_TAGS.split()), markdown


def rows(*cells):
    return "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row.split(",")) + "</tr>" for row in cells)


PAGES = {
    "headings": (
        "<a href=/x><h1>Tea<br>time</h1></a><p>Hot <img alt=cup src=c.png><b>water</b><div role=heading>C #</div>",
        "# Tea time\n\nHot water\n\n## C \\#",
    ),
    "a heading left open": (f"<h2>Tea<br>{'leaf ' * 50}", f"## Tea\n\n{'leaf ' * 49}leaf"),
    "breaks": ("<p>one<br>\ntwo<br><br>three<p>four", "one  \ntwo\n\nthree\n\nfour"),
    "nested lists": (
        "<ol start=9><li>a<ul><li>b<li><h3>c</h3></ul><li>d<ol start=2><li>e</ol></ol><ol><li>f</ol>",
        "9. a\n   - b\n   - ### c\n10. d\n\n    2. e\n\n1) f",
    ),
    "a list straight inside a list": ("<ul><li>a</li><ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c"),
    "lists that only indent": ("<ul>a</ul><dl><dd>b</dl>", "a\n\nb"),
    "definitions": ("<dl><dt>煎茶<dd>緑茶の一種。<dt>b<dd>c</dl>", "- 煎茶\n\n  緑茶の一種。\n\n- b\n\n  c"),
    "quotes": (
        "<blockquote><p>a<blockquote>b</blockquote><ul><li><pre>c\n\n d</pre></ul></blockquote>",
        "> a\n>\n> > b\n>\n> - ```\n>   c\n>\n>    d\n>   ```",
    ),
    "spans and empty cells": (
        "<table><caption>Teas</caption><tr><th><th colspan=2>Heat<tr><td rowspan=2>a|b<td>1<td>2<tr><td><td>3</table>",
        "Teas\n\n|  | Heat |  |\n| --- | --- | --- |\n| a\\|b | 1 | 2 |\n|  |  | 3 |",
    ),
    "no header, and blocks in a cell": (
        f"<table>{rows('a,,<p>b<p>c', ',,', 'd,,e')}</table>",
        "|  |  |\n| --- | --- |\n| a | b c |\n| d | e |",
    ),
    "rows with no start tag, and a bold header": (
        "<table><td><b>a</b><td><b>b</b></tr><td>c<td>d</tr></table>",
        "| a | b |\n| --- | --- |\n| c | d |",
    ),
    "a table inside a layout": (
        f"<table><tr><td>menu<td><h2>a</h2><table>{rows('b,c', 'd,e')}</table><tr><td>f<td>g</table>",
        "menu\n\n## a\n\n|  |  |\n| --- | --- |\n| b | c |\n| d | e |\n\nf g",
    ),
    "a layout of sections": (f"<table>{rows('<h2>a</h2>b,c', 'd,e')}</table>", "## a\n\nb\n\nc\n\nd e"),
    "code": (
        "<pre><code class='hljs language-Python'>\nif <b>a</b>:\n\n\n\tb  = '```'\n</code></pre>",
        "````python\nif a:\n\n\n\tb  = '```'\n````",
    ),
    "a language on a wrapper": ("<div class=highlight-c++><div><pre>a;</pre></div></div>", "```c++\na;\n```"),
    "a language that is markup": ("<pre data-lang='`x<b>'>a</pre>", "```\na\n```"),
    "code with breaks": ("<code>a<br>\n<br>\n&nbsp;&nbsp;b</code>", "```\na\n\n  b\n```"),
    "a div for each line": (
        "<div class=code-block><div class=line>a:</div><div class=line></div><div class=line>  b</div></div>",
        "```\na:\n\n  b\n```",
    ),
    "a row for each line": (
        "<table class=highlight data-lang=C#>"
        + "".join(f"<tr><td class=line-number></td><td class=line>{each}</td></tr>" for each in ("a:", "\n", "  b"))
        + "</table>",
        "```c#\na:\n\n  b\n```",
    ),
    "a number in each row": (
        "<table class=highlight><tr><td>1<td class=line>a:<tr><td>2<td class=line><tr><td>3<td class=line>  b</table>",
        "```\n1\ta:\n2\n3\t  b\n```",
    ),
    "a number in each div": (
        "<pre><div><div>1</div><div>a:</div></div><div><div>2</div><div>  b</div></div></pre>",
        "```\n1\ta:\n2\t  b\n```",
    ),
    "a gutter beside the code": (
        "<table><tr><td><pre>1\n2\n3</pre><td><pre>a:\n\n  b</pre></table>",
        "1 2 3\n\n```\na:\n\n  b\n```",
    ),
    "a gutter of divs": (
        "<div class='syntaxhighlighter  js'><table><tr><td><div class=line>09</div><div class=line>10</div>"
        "<td class=code><div class=line>a</div><div class=line><code>&nbsp;&nbsp;</code>b</div></table></div>",
        "09 10\n\n```js\na\n  b\n```",
    ),
    "one numbered line": ("<table><tr><td>1<td class=code><div class=line>a</div></table>", "```\n1\ta\n```"),
    "numbers that are no gutter": ("<pre>1\n2\n3\ndone</pre>", "```\n1\n2\n3\ndone\n```"),
    "a hidden gutter": ("<pre><i hidden>1</i>a:\n<i hidden>2</i>  b</pre>", "```\na:\n  b\n```"),
    "a heading in a pre": ("<pre>a\n<h2>b</h2>c</pre>", "```\na\n```\n\n## b\n\n```\nc\n```"),
    "no code": ("<div class=promo-code><div>a</div><div>b</div></div>", "a\n\nb"),
    "no text": ("<title>a</title>", ""),
}


@pytest.mark.parametrize("name", PAGES)
def test_structure(name):
    html, markdown = PAGES[name]
    page, response = stored(html)
    assert markdown_text(page, response) == markdown
    assert_says(markdown, page.text)


@pytest.mark.parametrize(
    "text",
    [
        "snake_case and __ or first_last@tea.test, 2 * 3 * 4, 5* hotels",
        "http://tea.test/~a/b_c?d=1&e=2#f and http://tea.test/~g",
        "#1 in C#: a < b > c, <5% [1] (so!) | AT&T",
        "-5 °C in C:\\tea",
        "1.5 litres, it`s said",
        "お茶（緑茶）は、※70℃で淹れる。",
    ],
)
def test_prose_is_not_escaped(text):
    assert markdown_text(*stored(text, "text/plain")) == text


def test_text_that_looks_like_markup_is_escaped():
    text = "# x\n1. x\n<script>&amp;\n[a](b) `c` *d*\n    ---"
    markdown = "\\# x\n\n1\\. x\n\n\\<script>\\&amp;\n\n[a\\](b) \\`c\\` \\*d*\n\n\\---"
    page, response = stored(text, "text/plain")
    assert markdown_text(page, response) == markdown_text(page, None) == markdown


def test_boilerplate_is_as_stored():
    page, response = stored("<h1>Menu</h1><ol><li>a<li>b<li>c</ol>")
    assert markdown_text(replace(page, boilerplate=((0, 6),)), response) == "2. b\n3. c"
    assert markdown_text(replace(page, boilerplate=((0, 10),)), response) == "# Menu\n\n1. a\n2. b\n3. c"


def test_edited_lines_keep_their_structure():
    page, response = stored(
        "<h1>Write to a@tea.test today</h1><p>Secret<ul><li>Sencha<li>Matcha, a@tea.test</ul>"
        f"<table>{rows('Mail,a@tea.test,here', 'Tel,1,2')}</table><pre>to:\n\n  mail(a@tea.test)</pre>"
    )
    text = page.text.replace("a@tea.test", "").replace("Secret\n", "") + "\nAdded by a pipeline"
    assert markdown_text(replace(page, text=text), response) == (
        "# Write to  today\n\n- Sencha\n- Matcha,\n\n|  |  |  |\n| --- | --- | --- |\n| Mail |  | here |\n"
        "| Tel | 1 | 2 |\n\n```\nto:\n\n  mail()\n```\n\nAdded by a pipeline"
    )


def test_stored_markdown_is_returned_while_the_text_matches():
    source = "# Tea\n\n- a@tea.test\n\n| a | b |\n| --- | --- |\n| \\<c> | d |"
    page, response = stored(source, "text/markdown")
    assert plain_text(source) == "Tea\na@tea.test\na\tb\n<c>\td"
    for text in (source, plain_text(source)):
        assert markdown_text(replace(page, text=text), response) == source
    assert markdown_text(replace(page, text="Tea\na\tb"), response) == "Tea\n\na b"
    page, response = stored("[Write](mailto:a@tea.test)", "text/markdown")
    assert markdown_text(replace(page, text="Write"), response) == "Write"


def test_the_job_reads_the_document_that_was_analysed():
    legacy = stored("<h1>日本茶</h1><ul><li>煎茶の\n淹れ方</ul>", encoding="shift_jis")
    page, response = stored("<h2>Shown</h2>")
    rendered = replace(response, rendered=response.body, body=zlib.compress(b"<p>Shown"))
    (batch,) = map_batches(markdown_texts, Options(workers=1), [[legacy, (page, rendered)]])
    assert [text for _, text in batch] == ["# 日本茶\n\n- 煎茶の淹れ方", "## Shown"]


@pytest.mark.parametrize(
    "html",
    [
        "<ul><li>a" * 2000,
        "<blockquote>a" * 2000,
        "<table><tr><td>a<td>" * 1000,
        "<table>" + "<tr><th colspan=99999999 rowspan=99999999>a<td>b" * 1000,
        "<table><tr>" + "<th>a" * 1000 + "<tr><td>b<td>c" * 1000,
    ],
    ids=["lists", "quotes", "tables", "spans", "columns"],
)
def test_output_stays_in_proportion(html):
    page, response = stored(html)
    markdown = markdown_text(page, response)
    assert len(markdown) < 5 * len(html)
    assert plain_text(markdown).split() == page.text.split()


MARKS = [
    *"\\`*_~#>-+=|:[]()!<&;.1a茶。é \t\n\xa0\u3000",
    "```",
    "~~~",
    "**",
    "1. ",
    "- ",
    "---",
    "[a]: b",
    "](",
    "a@b.c",
]
MARKS += ["<script>", "<!--", "&amp;", "&#35;", "http://a.test", "| - |", "  ", "word", "2"]
TAGS = "p br br div h1 h3 ul ol li li dl dt dd blockquote pre code table tr tr td td td th caption b a"
ATTRIBUTES = ["", "", "", " hidden", " colspan=2", " rowspan=2", " start=7", " class=line", " class='code lang-c'"]


def any_text(draw):
    return "".join(draw.choices(MARKS, k=draw.randint(0, 6)))


def any_html(draw, depth=0):
    if depth > 3 or draw.random() < 0.25:
        return any_text(draw).replace("&", "&amp;").replace("<", "&lt;")
    if draw.random() < 0.1:
        cells = [[any_html(draw, depth + 3) for _ in range(3)] for _ in range(3)]
        return "<table><tr><th>" + "<tr><td>".join(map("<td>".join, cells)) + "</table>"
    tag, inside = draw.choice(TAGS.split()), "".join(any_html(draw, depth + 1) for _ in range(draw.randint(0, 4)))
    return f"<{tag}{draw.choice(ATTRIBUTES)}>{inside}" + f"</{tag}>" * (draw.random() < 0.8)


def any_edit(draw, text):
    for _ in range(draw.randint(1, 3)):
        start = draw.randint(0, len(text))
        text = text[:start] + draw.choice(["", "\r", any_text(draw)]) + text[start + draw.randint(0, 12) :]
    return text


@pytest.mark.parametrize("seed", range(4))
def test_markdown_says_what_the_main_text_says(seed):
    draw = random.Random(seed)
    for _ in range(100):
        page, response = stored("".join(any_html(draw) for _ in range(3)))
        text = any_edit(draw, page.text) if draw.random() < 0.5 else page.text
        edges = sorted(draw.randint(0, len(text)) for _ in range(draw.choice([0, 2, 4])))
        page = replace(page, text=text, boilerplate=tuple(zip(edges[::2], edges[1::2], strict=True)))
        markdown = markdown_text(page, response)
        assert_says(markdown, page.main_text)
        assert plain_text(markdown).split() == page.main_text.split()
        assert not re.search(r"^\s|\s$", markdown)
