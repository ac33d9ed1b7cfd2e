import pytest

from pipelines.text.decoding import decode

PAGE = "<title>京都の寺</title><p>清水寺は東山にある古いお寺で、毎年たくさんの人が訪れます。"
LABELS = {"cp932": "Shift_JIS", "euc_jp": "EUC-JP", "iso2022_jp": "ISO-2022-JP", "utf-8": "UTF-8"}


@pytest.mark.parametrize("codec", LABELS)
@pytest.mark.parametrize(
    ("content_type", "start"),
    [
        ('text/html; Charset="{}"', ""),
        ("text/html; charset={}", "<meta charset=koi8-r>"),
        ("text/html", "<meta charset={}>"),
        ("text/html; charset=none", ""),
        ("", ""),
    ],
)
def test_japanese_is_read_declared_or_not(codec, content_type, start):
    page = start.format(LABELS[codec]) + PAGE
    body, content_type = page.encode(codec), content_type.format(LABELS[codec])
    assert decode(body, content_type) == page


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("<title>山田商店</title>", "euc_jp"),
        ("<title>山田商店</title>", "cp932"),
        ("①番は㈱髙橋の製品です", "cp932"),
        ("Copyright © 1997 Acme®", "cp1252"),
        ("It’s “café” for £5", "cp1252"),
        ("Москва столица России", "cp1251"),
        ("", "ascii"),
    ],
)
def test_short_undeclared_text(text, codec):
    assert decode(text.encode(codec), "text/html") == text


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16"])
def test_byte_order_mark_outranks_the_header_and_is_dropped(codec):
    assert decode(PAGE.encode(codec), "text/html; charset=EUC-JP") == PAGE


def test_a_declaration_outranks_the_guess():
    page = "<meta charset=iso-8859-2>Łódź"
    assert decode(page.encode("iso-8859-2"), "") == page
