"""Maps English stems back to the words that a text uses, for people and for other search engines."""

import re
from collections import Counter
from collections.abc import Iterable

from pipelines.text.tokenizer import Tokenizer
from pipelines.text.word_lists import normalize

_WORD = re.compile(r"[a-z\u00df-\u024f]{3,}")


def written_forms(terms: Iterable[str], text: str, tokenizer: Tokenizer) -> dict[str, list[str]]:
    """For each term, the words in the text that have it as their stem, commonest first."""
    forms: dict[str, list[str]] = {term: [] for term in terms}
    initials = {term[:1] for term in forms}
    for word, _ in Counter(_WORD.findall(normalize(text[:200_000]).lower())).most_common():
        if word[0] in initials and len(found := tokenizer.terms(word)) == 1 and found[0] in forms:
            forms[found[0]].append(word)
    return forms


def spelled(terms: Iterable[str], text: str, tokenizer: Tokenizer) -> dict[str, str]:
    """For each term, the word that the text most often uses for it, or else the term itself."""
    return {term: words[0] if words else term for term, words in written_forms(terms, text, tokenizer).items()}
