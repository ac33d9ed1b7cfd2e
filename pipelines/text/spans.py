"""Cleaning raw text."""

import re

from pipelines.text.scripts import HALF_WIDTH_KANA, JAPANESE

# Controls, lone surrogates, and marks with no width, which would split a word unseen.
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_WIDE = f"[{JAPANESE}{HALF_WIDTH_KANA}、。「」（）]"
_SOURCE_WRAP = re.compile(rf"(?<={_WIDE})[ \t]*+\n[ \t]*+(?={_WIDE})")


def printable(text: str) -> str:
    return text if text.replace("\n", " ").isprintable() else _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    """`text` with its white space collapsed. Japanese has no spaces, so a wrapped line joins without one."""
    if not text.isascii() and "\n" in text:
        text = _SOURCE_WRAP.sub("", text)
    return " ".join(printable(text).split())
