import pytest

from pipelines.corpus.licences import is_open
from pipelines.text.extract import extract_html

OPEN = """
https://creativecommons.org/licenses/by/4.0/|http://creativecommons.org/licenses/by-sa/2.1/jp/deed.ja
//creativecommons.org/publicdomain/zero/1.0/|creativecommons.org/publicdomain/mark/1.0
https://www.gnu.org/copyleft/fdl.html
https://opensource.org/licenses/MIT|https://spdx.org/licenses/Apache-2.0.html|https://www.apache.org/licenses/LICENSE-2.0
https://www.nationalarchives.gov.uk/doc/open-government-licence/version/3/|https://opendatacommons.org/licenses/odbl/1-0/
CC0|CC0-1.0|CC-BY-4.0|cc by-sa 3.0|ＣＣ ＢＹ|Creative Commons Attribution-ShareAlike 4.0 International License
Public Domain
MIT|The MIT License|BSD-3-Clause|GPL-3.0-or-later|GPLv2|MIT OR Apache-2.0|Apache License, Version 2.0|ODbL-1.0
OGL-UK-3.0
GNU Free Documentation License 1.3|クリエイティブ・コモンズ 表示 - 継承 4.0 国際|政府標準利用規約（第2.0版）
パブリックドメイン
公共データ利用規約（第1.0版）|CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/)
"""
CLOSED = """
https://creativecommons.org/licenses/by-nc/4.0/|https://creativecommons.org/licenses/by-nd/4.0/|https://creativecommons.org/
https://creativecommons.org.example.com/licenses/by/4.0/|https://example.com/creativecommons.org/licenses/by/4.0/
https://notcreativecommons.org/licenses/by/4.0/|https://creativecommons.org@example.com/licenses/by/4.0/
creativecommons.org.example.com/licenses/by/4.0|https://example.com/terms|https://example.com/mit|/cc-by/terms.html
https://spdx.org/licenses/CC-BY-NC-4.0.html|https://creativecommons.org/licenses/by/../by-nc/4.0/
CC-BY-NC-SA-4.0|CC BY-ND|CCBYNC|Creative Commons Attribution-NonCommercial 4.0|Creative Commons|CC BY 4.0, CC BY-NC 4.0
CC 表示-非営利|クリエイティブ・コモンズ 表示 - 改変禁止|All rights reserved|© MIT Press|Not in the public domain
無断転載禁止
BUSL-1.1|Apache-2.0 with Commons Clause|License|https://creativecommons.org/licenses/by/4.0/, https://example.com/terms
"""
BODY = (
    "<main><h1>Tea</h1>" + "<p>Green tea is steamed soon after picking, which keeps the leaves from turning brown." * 4
)


def each(table):
    return table.strip().replace("\n", "|").split("|")


def test_open_licences():
    assert [licence for licence in each(OPEN) if not is_open(licence)] == []


def test_other_terms():
    assert not is_open("Creative Commons Attribution - Pas de Modification 4.0")
    assert [licence for licence in [None, "", *each(CLOSED)] if is_open(licence)] == []


@pytest.mark.parametrize(
    ("html", "licence"),
    [
        ("</main><footer>Logo © Tea Ltd; user contributions licensed under CC BY-SA.</footer>", "CC BY-SA"),
        ("</main><footer>© 2025 Aiko. CC BY-nc 4.0</footer>", "CC BY-nc 4.0"),
        (
            '<p>This page is licensed under <a href="https://creativecommons.org/licenses/by/4.0/">CC BY 4.0</a>.',
            "https://creativecommons.org/licenses/by/4.0/",
        ),
        (
            "<p>This work is under a Creative Commons Attribution 3.0 Non-Commercial licence.",
            "Creative Commons Attribution 3.0 Non-Commercial",
        ),
        ("<p>当サイトのコンテンツは政府標準利用規約に従って利用できます。", "政府標準利用規約"),
        ("<p>この記事ではCC BY 4.0の意味と使い方を解説します。", None),
        ("<p>この記事はCC BY 4.0の下で提供されています。", "CC BY 4.0"),
        ("<p>This article is not available under CC BY 4.0.", None),
        ('<p>Photo by Ben, <a rel=license href="https://creativecommons.org/licenses/by/2.0/">CC BY</a>', None),
        (
            "</main><footer>© Foo. Licence Creative Commons Attribution - Pas de Modification 4.0. Plan</footer>",
            "Creative Commons Attribution - Pas de Modification 4.0",
        ),
        ("</main><footer>Photo © Ben, licensed under CC BY 2.0</footer>", None),
        ("</main><footer>© Ben / CC BY 2.0, via Wikimedia Commons</footer>", None),
        ("</main><footer>© Tea Ltd. All rights reserved. Glyphs: CC BY 4.0</footer>", None),
        (
            "<p>Many journals now ask their authors to choose CC BY, which lets anyone copy what they have written.",
            None,
        ),
    ],
)
def test_a_notice_in_words_gives_the_licence_but_a_credit_does_not(html, licence):
    assert extract_html(BODY + html, "http://tea.test/", {}).fields.get("license") == licence
