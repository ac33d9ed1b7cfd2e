import subprocess
import sys
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.text.content import Span
from pipelines.text.extract import extract_html
from pipelines.text.tokenizer import MAX_TERMS, Tokenizer
from pipelines.text.weights import DEFAULT_TAG_WEIGHTS

MECAB, JANOME = Tokenizer("mecab"), Tokenizer("janome")
both = pytest.mark.parametrize("tokenizer", [MECAB, JANOME], ids=["mecab", "janome"])

PROSE = """
当店は明治時代に京都で創業した和菓子の専門店です。北海道産の小豆と丹波の栗を使い、職人が毎朝工房で仕上げています。
市立図書館では、来月から電子書籍の貸出を始めます。利用者カードとパスワードがあれば、自宅のパソコンから予約できます。
研究室では機械学習と自然言語処理を専門とし、大学院生が翻訳システムの性能を評価する実験を続けています。
週末の試合は雨で延期になりました。監督は選手の体調を考え、体育館での練習に切り替えると記者に説明しました。
駅前の商店街から神社まではバスで15分です。境内には樹齢300年の杉があり、秋の祭りには観光客が大勢集まります。
銀行は住宅ローンの金利を引き下げると発表した。景気の回復が遅れ、企業の設備投資も伸び悩んでいるためだ。
鍋に昆布と水を入れて火にかけ、沸騰する直前に取り出します。豆腐と葱を加え、最後に味噌を溶かして完成です。
"""


@both
@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("私は三つのことを京都で研究した!!", ["三つ", "京都", "研究"]),
        ("それは1200年に5個あった。", []),
        ("ｶﾒﾗとＣａｍｅｒａｓ", ["カメラ", "camera"]),
        ("The company’s studies, and a study", ["compani", "studi", "studi"]),
        ("Linuxで動くC++の本", ["linux", "c++", "本"]),
        ("mp3 3d 1997 21st 100px", ["mp3", "3d"]),
        ("Café Москва हिन्दी", ["café", "москва", "हिन्दी"]),
        ("대한민국 ไทย", ["대한", "한민", "민국", "ไท", "ทย"]),
        ("北京的大学", ["北京", "大学"]),
        ("\ud800京都\0", ["京都"]),
        ("x" * 41, []),
    ],
)
def test_terms(tokenizer, text, terms):
    assert tokenizer.terms(text) == terms


def test_the_analyzers_find_the_same_nouns():
    mecab, janome = Counter(MECAB.terms(PROSE)), Counter(JANOME.terms(PROSE))
    assert mecab.total() > 80
    assert (mecab & janome).total() >= 0.98 * (mecab | janome).total()


@both
def test_long_text_with_no_stops_splits_no_word(tokenizer):
    vector = tokenizer.vector([Span("美しい自動車と" * 500)])
    assert (vector.terms, vector.counts) == (("自動車",), (500,))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<title>Cat</title>cats <b>cat</b><img alt=cat>", {"cat": (4, 10)}),
        ("<font size=+2>G</font>ardens", {"garden": (1, 3)}),
        ("奈良と<b>京</b>都の寺", {"奈良": (1, 1), "京都": (1, 3), "寺": (1, 1)}),
        ("京都と<b>京都</b>と京都", {"京都": (3, 5)}),
        ("<h1>cat</h1>dog", {"cat": (1, 4), "dog": (1, 1)}),
    ],
)
def test_counts_and_weights(html, expected):
    vector = MECAB.vector(extract_html(html, "http://example.test/", DEFAULT_TAG_WEIGHTS).spans)
    assert dict(zip(vector.terms, zip(vector.counts, vector.weights, strict=True), strict=True)) == expected


def test_text_of_no_weight_is_left_out():
    assert MECAB.vector([Span("cat ", 0), Span("dog")]).terms == ("dog",)


def test_the_heaviest_terms_are_kept():
    vector = MECAB.vector([Span(" ".join(f"w{n}" for n in range(MAX_TERMS + 50))), Span(" garden", 2)])
    assert (len(vector.terms), vector.terms[0]) == (MAX_TERMS, "garden")


WORDS = ["京都", "の", "寺", "カメラ", "。", "、", " ", "\n", "garden", "s", "3", "年", "é", "대한", "-"]


@given(st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([1.0, 2.0, 4.0])), max_size=20))
def test_tags_never_change_which_words_are_found(parts):
    vector = MECAB.vector(Span(*part) for part in parts)
    plain = Counter(MECAB.terms("".join(text for text, _ in parts)))
    assert dict(zip(vector.terms, vector.counts, strict=True)) == plain


@given(st.text(st.characters(), max_size=40))
def test_any_text_gives_storable_terms(text):
    assert all(0 < len(term) <= 40 and b"\0" not in term.encode() for term in MECAB.terms(text))


def test_no_dictionary_is_loaded_before_it_is_needed():
    code = """
import sys
from pipelines.text.tokenizer import Tokenizer, tokenizer_fingerprint
tokenizer_fingerprint("janome", None, None), Tokenizer().terms("English only")
print(*{"janome", "fugashi"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
