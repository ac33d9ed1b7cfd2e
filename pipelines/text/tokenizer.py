"""Weighted spans to terms and their counts."""

import hashlib
import heapq
import json
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, groupby
from operator import attrgetter
from typing import Literal

from pipelines.text.analyzers import analyzer_loader
from pipelines.text.content import Span, Vector
from pipelines.text.folding import TermMapper
from pipelines.text.word_lists import Phrases, WordList, normalize, read_words
from pipelines.text.words import WordCutter, is_paired

# Raise this whenever the same spans would give other terms, so that models trained before are refused.
RULES_VERSION = 1
MAX_TERMS = 20_000

_JOINED = re.compile(r"[\w'&]{2}")
_UNBROKEN = re.compile(r"[^\s。]*")
_TEXT, _WEIGHT = attrgetter("text"), attrgetter("weight")


def tokenizer_fingerprint(
    analyzer: str = "mecab", user_dictionary: WordList = None, stop_words: WordList = None
) -> str:
    """Names what a Tokenizer with these arguments does. It checks them, and loads no dictionary."""
    analyzer_loader(analyzer)
    lists = [sorted(read_words(path)) for path in (user_dictionary, stop_words)]
    return f"{analyzer}-{RULES_VERSION}-{hashlib.sha256(json.dumps(lists).encode()).hexdigest()[:12]}"


class Tokenizer:
    """Loads its analyzer on the first Japanese text. Use each one from a single thread."""

    def __init__(
        self,
        analyzer: Literal["mecab", "janome"] = "mecab",
        user_dictionary: WordList = None,
        stop_words: WordList = None,
    ) -> None:
        self._cutter = WordCutter(analyzer)
        kept, stopped = read_words(user_dictionary), read_words(stop_words)
        mapper = TermMapper(kept, stopped)
        self._term_of, self._terms_of_chunk = mapper.of_word, mapper.of_chunk
        # A stop word that would be cut up has to be found whole first.
        stopped_phrases = {word for word in stopped if list(self._cutter.in_order(word)) not in ([], [word])}
        self._phrases = Phrases(kept | stopped_phrases)

    def terms(self, text: str) -> list[str]:
        """The terms of `text` in order, with repeats."""
        return [term for word in self._words(normalize(text)) if (term := self._term_of[word])]

    def vector(self, spans: Iterable[Span]) -> Vector:
        counts: dict[str, int] = {}
        weights: dict[str, float] = {}
        for weight, terms in self._terms_by_weight(list(spans)):
            for term, count in Counter(terms).items():
                if term in counts:
                    counts[term] += count
                    weights[term] += count * weight
                else:
                    counts[term], weights[term] = count, count * weight
        if len(weights) > MAX_TERMS:
            weights = {term: weights[term] for term in heapq.nlargest(MAX_TERMS, weights, weights.__getitem__)}
            counts = {term: counts[term] for term in weights}
        return Vector(tuple(weights), tuple(counts.values()), tuple(weights.values()))

    def _words(self, text: str) -> Iterator[str]:
        for place, piece in enumerate(self._phrases.split(text)):
            yield from (piece,) if place % 2 else self._cutter.in_order(piece)

    def _terms_by_weight(self, spans: list[Span]) -> Iterator[tuple[float, Iterable[str]]]:
        texts: defaultdict[float, list[str]] = defaultdict(list)
        words: defaultdict[float, list[str]] = defaultdict(list)
        for span in spans:
            if span.weight and not span.visible:
                texts[span.weight].append(normalize(span.text))
        self._sort_visible([span for span in spans if span.in_text], texts, words)
        for weight in words | texts:
            if weight > 0:
                pieces = self._phrases.split("\n".join(texts[weight]))
                nouns, chunks = self._cutter.nouns_and_chunks("\n".join(pieces[::2]))
                of_words = filter(None, map(self._term_of.__getitem__, chain(words[weight], pieces[1::2], nouns)))
                yield float(weight), chain(of_words, chain.from_iterable(map(self._terms_of_chunk.__getitem__, chunks)))

    def _sort_visible(
        self, spans: list[Span], texts: defaultdict[float, list[str]], words: defaultdict[float, list[str]]
    ) -> None:
        """File text under its weight. Where the weight changes with no break, file word by word."""
        runs = [(weight, normalize("".join(map(_TEXT, group)))) for weight, group in groupby(spans, _WEIGHT)]
        text = "".join([run for _, run in runs])
        ends = list(accumulate([len(run) for _, run in runs]))
        done = 0
        for (weight, _), end in zip(runs, ends, strict=True):
            if end <= done:
                continue
            if not _JOINED.match(text, end - 1):
                texts[weight].append(text[done:end])
                done = end
                continue
            start, stop = end - _unbroken(text[done:end][::-1], 0), _unbroken(text, end)
            texts[weight].append(text[done:start])
            stretch, done, offset = text[start:stop], stop, 0
            for word in self._words(stretch):
                # Pairs of syllables overlap, so a word may start just after the start of the last.
                found = stretch.find(word, offset)
                at = offset if found < 0 else found
                first, last = (bisect_right(ends, start + at + inside) for inside in (0, len(word) - 1))
                words[max((each for each, _ in runs[first : last + 1]), default=weight)].append(word)
                offset = at + (1 if is_paired(word) else len(word))


def _unbroken(text: str, start: int) -> int:
    match = _UNBROKEN.match(text, start)
    return match.end() if match else start
