"""English terms are stems. People, and other search engines, need the words."""

import re
from collections import Counter
from collections.abc import Iterable

from pipelines.text.tokenizer import Tokenizer
from pipelines.text.word_lists import normalize

_WORD = re.compile(r"[a-z\u00df-\u024f]{3,}")


def spelled(terms: Iterable[str], text: str, tokenizer: Tokenizer) -> dict[str, str]:
    """For each term, the word that the text most often uses for it, or else the term itself."""
    spelling = {term: term for term in terms}
    missing, initials = set(spelling), {term[0] for term in spelling}
    for word, _ in Counter(_WORD.findall(normalize(text[:200_000]).lower())).most_common():
        if word[0] in initials and len(found := tokenizer.terms(word)) == 1 and found[0] in missing:
            missing.remove(found[0])
            spelling[found[0]] = word
    return spelling
