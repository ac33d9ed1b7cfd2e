"""Japanese compound nouns, such as 自動意思伝達装置, which the analyzer gives as several words."""

from collections.abc import Iterator

from pipelines.text.tokenizer import Tokenizer
from pipelines.text.word_lists import normalize

# Longer runs are lists that lost their punctuation.
_MOST_PARTS = 12


def compounds(text: str, tokenizer: Tokenizer) -> Iterator[tuple[str, ...]]:
    """Each longest run of two or more Japanese terms with nothing between them."""
    text = normalize(text)
    run: list[str] = []
    position = 0
    for term in [] if text.isascii() else tokenizer.terms(text):
        start = text.find(term, position) if _is_japanese(term) else -1
        if start != position:
            if 2 <= len(run) <= _MOST_PARTS:
                yield tuple(run)
            run = []
        if start >= 0:
            run.append(term)
            position = start + len(term)
    if 2 <= len(run) <= _MOST_PARTS:
        yield tuple(run)


def _is_japanese(term: str) -> bool:
    return "\u3005" <= term[0] <= "\u9fff"
