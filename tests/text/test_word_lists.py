import pytest

from classifiers.errors import ShiwakeError
from pipelines.text.content import Span
from pipelines.text.tokenizer import Tokenizer, tokenizer_fingerprint
from pipelines.text.word_lists import read_words


@pytest.fixture
def saved(tmp_path):
    def save(text, codec="utf-8"):
        path = tmp_path / "words.csv"
        path.write_bytes(text.encode(codec))
        return str(path)

    return save


@pytest.mark.parametrize("analyzer", ["mecab", "janome"])
def test_user_words_are_single_terms(saved, analyzer):
    tokenizer = Tokenizer(analyzer, saved("東京スカイ\n東京スカイツリー\niPS細胞\nMachine Learning\nIT\n"))
    text = "東京スカイツリーでＩＰＳ細胞の研究, machine learning, IT items"
    terms = ["東京スカイツリー", "ips細胞", "研究", "machine learning", "it", "item"]
    assert tokenizer.terms(text) == terms
    assert sorted(tokenizer.vector([Span(text)]).terms) == sorted(terms)


def test_stop_words_cover_other_forms_and_compounds(saved):
    tokenizer = Tokenizer(stop_words=saved("Gardens\n京都\n会社概要\n"))
    assert tokenizer.terms("the garden cat 京都の会社概要と会社") == ["cat", "会社"]


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "cp932", "euc_jp"])
@pytest.mark.parametrize(
    "text",
    [
        "# 地名\n東京タワー\n\n 清水寺　\n",
        "東京タワー,カスタム名詞,トウキョウタワー\r\n清水寺,カスタム名詞,キヨミズデラ\r\n,,\r\n",
        '単語;品詞\r"東京タワー";"名詞"\r"清水寺";"名詞"',
        "東京ﾀﾜｰ\t名詞\n清水寺\t名詞",
    ],
)
def test_files_as_people_save_them(saved, text, codec):
    assert read_words(saved(text, codec)) == {"東京タワー", "清水寺"}


@pytest.mark.parametrize("line", [",名詞,ヨミ", '"open', "x" * 41, "a\0b"])
def test_a_bad_line_is_named(saved, line):
    with pytest.raises(ShiwakeError, match=r"words\.csv, line 2"):
        tokenizer_fingerprint("mecab", saved(f"good\n{line}\n"), None)


def test_a_missing_file_or_analyzer_is_named(tmp_path):
    with pytest.raises(ShiwakeError, match=r"absent\.txt"):
        tokenizer_fingerprint("mecab", None, str(tmp_path / "absent.txt"))
    with pytest.raises(ShiwakeError, match="juman"):
        tokenizer_fingerprint("juman", None, None)


def test_the_fingerprint_follows_what_changes_the_terms(saved):
    first = tokenizer_fingerprint("mecab", saved("cat\ndog"), None)
    assert first == tokenizer_fingerprint("mecab", saved("# pets\ndog\ncat"), None)
    assert first != tokenizer_fingerprint("janome", saved("cat\ndog"), None)
    assert first != tokenizer_fingerprint("mecab", None, saved("cat\ndog"))
    assert first != tokenizer_fingerprint("mecab", saved("cat"), None)
