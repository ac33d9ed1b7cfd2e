"""Text as the finders see it: with one spelling for each character, and a way back to the original places."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable

from pipelines.text.content import Range

HIDDEN = "\0"
"""Stands for each character that is masked already."""

_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_ASCII |= dict.fromkeys(map(ord, "\xa0\u2002\u2003\u2007\u2009\u202f\u3000"), ord(" "))
_ASCII |= dict.fromkeys(map(ord, "‐‑‒–—―−─━﹣ｰ"), ord("-")) | {ord("﹫"): ord("@")}
# ー is a letter in most places, so it is left to the pattern of a phone number.
_VARIANTS = re.compile(f"[{''.join(map(chr, _ASCII))}]")
_MARKDOWN_ESCAPE = re.compile(r"\\[!-/:-@\[-`{-~]")
_PERCENT_ESCAPE = re.compile(r"%[0-7][0-9a-f]|%[cd][0-9a-f]%[89ab][0-9a-f]|%e[0-9a-f](?:%[89ab][0-9a-f]){2}", re.I)
_TWICE_ENCODED = re.compile(rf"%(?:25)+[2-7][0-9a-f]|{_PERCENT_ESCAPE.pattern}", re.I)


class View:
    def __init__(self, original: str, *, url: bool = False) -> None:
        self._places, self._shifts = [0], [0]
        if url:
            text = self._unescaped(original, _TWICE_ENCODED, _percent_decoded)
        else:
            text = self._unescaped(original, _MARKDOWN_ESCAPE, lambda escape: escape[1])
        self.text = text if text.isascii() else _VARIANTS.sub(lambda match: chr(_ASCII[ord(match[0])]), text)

    def hide(self, ranges: Iterable[Range]) -> None:
        self.text = replaced(self.text, ((start, end, HIDDEN * (end - start)) for start, end in ranges))

    def original_place(self, place: int) -> int:
        return place + self._shifts[bisect_right(self._places, place) - 1]

    def _unescaped(self, text: str, escape: re.Pattern[str], character_of: Callable[[str], str]) -> str:
        def unescape(match: re.Match[str]) -> str:
            self._shifts.append(self._shifts[-1] + len(match[0]) - 1)
            self._places.append(match.end() - self._shifts[-1])
            return character_of(match[0])

        return escape.sub(unescape, text)


def before(text: str, place: int, length: int, done: int = 0) -> str:
    """It stops at masked data, whose length changes, so that masking twice gives the same as masking once.

    `done` is the end of a match that is not hidden yet.
    """
    window = HIDDEN + text[done:place] if done > max(place - length, 0) else text[max(place - length, 0) : place]
    return window[max(window.rfind(HIDDEN), 0) :]


def after(text: str, place: int, length: int) -> str:
    near, hidden, _ = text[place : place + length].partition(HIDDEN)
    return near + hidden


def replaced(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """The replacements are in order and do not overlap."""
    pieces, done = list[str](), 0
    for start, end, new in replacements:
        pieces += text[done:start], new
        done = end
    return "".join([*pieces, text[done:]])


def _percent_decoded(escape: str) -> str:
    digits = escape[-2:] if escape.startswith("%25") else escape.replace("%", "")
    return bytes.fromhex(digits).decode(errors="replace")[0]
