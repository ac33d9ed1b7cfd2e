"""The user's dictionary and stop words: reading the files, and finding their entries in a text."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from turbohtml import detect

from classifiers.errors import ShiwakeError
from pipelines.text.decoding import decode_file
from pipelines.text.scripts import JAPANESE
from pipelines.text.spans import printable

MAX_TERM_LENGTH = 40
WordList = str | tuple[str, ...] | None
"""A file's name, or the words themselves."""

_INSIDE_SPACED_WORD = re.compile(rf"[^\W_{JAPANESE}]{{2}}")
_HEADINGS = frozenset(["word", "words", "term", "surface", "単語", "表層形", "見出し", "見出し語"])


def normalize(text: str) -> str:
    return detect.normalize("NFKC", printable(text)).casefold().replace("’", "'")


def read_words(path: WordList) -> frozenset[str]:
    """The first column of a file: a word on each line, or janome's `word,part of speech,reading`."""
    if not path:
        return frozenset()
    if not isinstance(path, str):
        if bad := [word for word in path if not 0 < len(normalize(word).strip()) <= MAX_TERM_LENGTH]:
            raise ShiwakeError(f"A listed word must have 1 to {MAX_TERM_LENGTH} characters, unlike {bad[0][:50]!r}.")
        return frozenset(" ".join(normalize(word).split()) for word in path)
    try:
        lines = decode_file(Path(path).expanduser().read_bytes()).splitlines()
    except OSError as error:
        raise ShiwakeError(f"Cannot read the word list {path}: {error.strerror}.") from error
    words: list[str] = []
    for number, line in enumerate(lines, 1):
        try:
            cells = _cells(line)
        except (ValueError, csv.Error) as error:
            raise ShiwakeError(f"{path}, line {number}: {error}. Put one word on each line.") from error
        is_heading = not words and len(cells) > 1 and cells[0] in _HEADINGS
        if cells and not is_heading:
            words.append(cells[0])
    return frozenset(words)


def _cells(line: str) -> list[str]:
    if "\0" in line or "\ufffd" in line:
        raise ValueError("this is not readable text")
    line = normalize(line).strip(" ")
    if line.startswith(("#", '"#', "sep=")):
        return []
    delimiter = match[0] if (match := re.search("[,;\t]", re.sub('^"[^"]*"', "", line))) else ","
    cells = [" ".join(cell.split()) for cell in next(csv.reader([line], delimiter=delimiter, strict=True))]
    if not any(cells):
        return []
    if not any(character.isalnum() for character in cells[0]):
        raise ValueError("the first column holds no word")
    if len(cells[0]) > MAX_TERM_LENGTH:
        raise ValueError(f"the word is longer than {MAX_TERM_LENGTH} characters")
    return cells


class Phrases:
    """Finds listed words in a text, leftmost and longest first, in a time that a long list hardly adds to."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = frozenset(words)
        lengths: dict[str, set[int]] = {}
        for word in self._words:
            lengths.setdefault(word[0], set()).add(len(word))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}
        self._first = re.compile(f"[{re.escape(''.join(lengths))}]") if lengths else None

    def split(self, text: str) -> list[str]:
        """Like `re.split` with a group: the listed words are at the odd places."""
        pieces: list[str] = []
        done = 0
        for match in self._first.finditer(text) if self._first else ():
            start = match.start()
            if start < done or _inside_word(text, start):
                continue
            for length in self._lengths[match[0]]:
                word = text[start : start + length]
                if word in self._words and not _inside_word(text, start + len(word)):
                    pieces += text[done:start], word
                    done = start + len(word)
                    break
        return [*pieces, text[done:]]


def _inside_word(text: str, position: int) -> bool:
    return position > 0 and bool(_INSIDE_SPACED_WORD.match(text, position - 1))
