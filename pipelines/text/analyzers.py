"""The two morphological analyzers. Both use IPADIC and keep the same kinds of noun."""

import re
from collections.abc import Callable, Mapping

from classifiers.errors import ShiwakeError

NounFinder = Callable[[str], list[str]]

# By IPADIC's part-of-speech id. Left out: numbers, counters, pronouns, dependent nouns and titles of people.
# Other suffixes stay, since 寺, 駅 and 学 are often all that tells a subject.
_NOUNS = {
    36: "名詞,サ変接続,*,*",
    37: "名詞,ナイ形容詞語幹,*,*",
    38: "名詞,一般,*,*",
    40: "名詞,形容動詞語幹,*,*",
    41: "名詞,固有名詞,一般,*",
    42: "名詞,固有名詞,人名,一般",
    43: "名詞,固有名詞,人名,姓",
    44: "名詞,固有名詞,人名,名",
    45: "名詞,固有名詞,組織,*",
    46: "名詞,固有名詞,地域,一般",
    47: "名詞,固有名詞,地域,国",
    50: "名詞,接尾,サ変接続,*",
    51: "名詞,接尾,一般,*",
    56: "名詞,接尾,地域,*",
    67: "名詞,副詞可能,*,*",
}


def _mecab() -> NounFinder:
    import fugashi
    import ipadic

    # One formatted string and one search of it cost far less than a Python object for each word.
    tagger = fugashi.GenericTagger(rf'{ipadic.MECAB_ARGS} -F "\\n%h\\t%m" -U "\\n%h\\t%m" -E ""')
    nouns = re.compile(rf"\n(?:{'|'.join(map(str, _NOUNS))})\t(.+)")
    return lambda text: nouns.findall(tagger.parse(text))


def _janome() -> NounFinder:
    from janome.tokenizer import Tokenizer

    tokenizer = Tokenizer()
    kept = frozenset(_NOUNS.values())
    return lambda text: [
        token.surface
        for token in tokenizer.tokenize(text)
        if not isinstance(token, str) and token.part_of_speech in kept
    ]


_LOADERS: Mapping[str, Callable[[], NounFinder]] = {"mecab": _mecab, "janome": _janome}


def analyzer_loader(name: str) -> Callable[[], NounFinder]:
    if name not in _LOADERS:
        raise ShiwakeError(f"There is no analyzer called {name!r}. Choose {' or '.join(_LOADERS)}.")
    return _LOADERS[name]
