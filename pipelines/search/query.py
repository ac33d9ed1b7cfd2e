"""What a person types into the search box."""

import os
import re
from dataclasses import dataclass

import Stemmer

from classifiers.errors import ShiwakeError
from pipelines.signatures.folding import fold
from pipelines.text.scripts import HANGUL, HIRAGANA, JAPANESE, KANJI, KATAKANA, UNSPACED

_MOST_CHARACTERS, _MOST_STRINGS = 500, 20
_PARTS = re.compile(r'["“”]([^"“”]*)["“”]?|([^\s"“”]+)')
_SPACED_LETTER = f"[^\\W\\d_{JAPANESE}{HANGUL}{UNSPACED}]"
_SCRIPTS = [re.compile(each) for each in (r"\d", f"[{KANJI}]", f"[{KATAKANA}]", f"[{HIRAGANA}]", _SPACED_LETTER)]
_PLURALS = (("ies", "y"), ("es", ""), ("s", ""))


@dataclass(frozen=True, slots=True)
class Wanted:
    """A string that a page must hold. The patterns are for folded text."""

    pieces: tuple[str, ...]
    """Every match holds all of these."""
    anywhere: re.Pattern[str]
    as_word: re.Pattern[str]
    """Matches that are not part of a longer word, number or compound."""


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    """Folded, without quotes."""
    strings: tuple[Wanted, ...]

    @property
    def pieces(self) -> list[str]:
        return [piece for wanted in self.strings for piece in wanted.pieces]


def parse_query(text: str) -> Query:
    """Strings are parted by spaces. In quotes, a space stands for any white space and nothing else is varied."""
    if len(text) > _MOST_CHARACTERS:
        raise ShiwakeError(f"a search may have at most {_MOST_CHARACTERS} characters")
    parts = _PARTS.findall(text.encode(errors="replace").decode().replace("＂", '"'))
    if any(word in ("OR", "NOT", "|") or re.match(r"[-−－][^\W\d]", word) for _, word in parts):
        raise ShiwakeError("there is no OR, NOT or - here: several words always mean AND. Use quotes to find them")
    found = [(words, bool(phrase)) for phrase, word in parts if (words := tuple(fold(phrase or word).split()))]
    if not found:
        raise ShiwakeError("there is nothing to search for")
    if len(set(found)) > _MOST_STRINGS:
        raise ShiwakeError(f"a search may have at most {_MOST_STRINGS} words or phrases")
    strings = tuple(_wanted(words, is_quoted) for words, is_quoted in dict.fromkeys(found))
    return Query(" ".join(word for words, _ in found for word in words), strings)


def _wanted(words: tuple[str, ...], is_quoted: bool) -> Wanted:
    singulars = [] if is_quoted or len(words) > 1 else _singulars(words[0])
    # Each pattern starts with plain characters, which `re` finds several times faster than it tries assertions.
    head = os.path.commonprefix([words[0], *singulars])  # noqa: RUF071
    rest = r"\s+".join(map(re.escape, (words[0][len(head) :], *words[1:])))
    before, after = _script_of(words[0][0]), _script_of(words[-1][-1])
    starts, ends = f"(?<!{before}{re.escape(head)})" if before else "", f"(?!{after})" if after else ""
    plural = "(?:e?s)?" if after == _SPACED_LETTER else ""
    others = "".join(f"|{starts}{singular[len(head) :]}{ends}" for singular in singulars)
    return Wanted(
        (head, *words[1:]),
        re.compile(f"{re.escape(head)}(?:{rest}{others})"),
        re.compile(f"{re.escape(head)}(?:{starts}{rest}{plural}{ends}{others})"),
    )


def _singulars(word: str) -> list[str]:
    """What an English plural may be the plural of. The stemmer knows that `news` is none."""
    if not (word.isascii() and word.isalpha() and word.endswith("s")):
        return []
    stem = Stemmer.Stemmer("english", 0).stemWord
    forms = (word.removesuffix(plural) + singular for plural, singular in _PLURALS if word.endswith(plural))
    return [form for form in forms if len(form) > 2 and stem(form) == stem(word)]


def _script_of(character: str) -> str:
    """A pattern for the characters that would continue a word from this one."""
    return next((script.pattern for script in _SCRIPTS if script.match(character)), "")
