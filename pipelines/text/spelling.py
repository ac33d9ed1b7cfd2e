"""Maps English stems back to the words that a text uses, for people and for other search engines."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import compress, repeat

from pipelines.text.tokenizer import Tokenizer
from pipelines.text.word_lists import normalize

_WORD = re.compile(r"[a-z\u00df-\u024f]{3,}")


def written_forms(terms: Iterable[str], text: str, tokenizer: Tokenizer) -> dict[str, list[str]]:
    """For each term, the words in the text that have it as their stem, commonest first."""
    forms: dict[str, list[str]] = {term: [] for term in terms}
    # A word starts as its stem does, but for "dying" and its like.
    starts = tuple({start for term in forms for start in (term[:2], f"{term[:1]}y")})
    words = _WORD.findall(normalize(text[:200_000]).lower())
    for word, _ in Counter(compress(words, map(str.startswith, words, repeat(starts)))).most_common():
        if len(found := tokenizer.terms(word)) == 1 and found[0] in forms:
            forms[found[0]].append(word)
    return forms


def spelled(terms: Iterable[str], text: str, tokenizer: Tokenizer) -> dict[str, str]:
    """For each term, the word that the text most often uses for it, or else the term itself."""
    return {term: words[0] if words else term for term, words in written_forms(terms, text, tokenizer).items()}
