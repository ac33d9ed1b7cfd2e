"""Turning a page's text into names, titles and descriptions that are safe to store."""

import re

from pipelines.category_paths import standard_name

MAX_NAME = 120
MAX_TITLE = 300
MAX_DESCRIPTION = 1000

_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_NOT_CHARACTERS = re.compile(r"[\ud800-\udfff\ufffe\uffff]")
_BULLETS = " ・･•·■□◆◇●○★☆▼▽▶▷►▸➣➤→»›>＞├└│📁📂"
_UNITS = r"件|サイト|entries|(?:site|link|listing|tool|item|project|resource|app|post|product|package|result)s?"
_NUMBER = rf"\d[\d,]*\+?\s?(?:{_UNITS})?"
_BRACKETED_COUNT = rf"[(（\[【]\s?{_NUMBER}(?:\s?/\s?\d+)?\s?[)）\]】]"
_FINAL_COUNT = re.compile(rf"(?<=\S)\s*(?:{_BRACKETED_COUNT}|[\n\t]\s*{_NUMBER})\s*$")
_LEADING_COUNT = re.compile(rf"[ @＠]*(?:{_BRACKETED_COUNT}|(?:\([\w-]+\) )?{_NUMBER} *(?:[\n\t]|$))")
_COUNT_LINE = re.compile(rf"(?:^|[\n\t]) *\d[\d,]*\+? ?(?:{_UNITS}) *(?:[\n\t]|$)", re.I)
_ENCLOSED = re.compile(r"^[【＜《〈]([^【＜《〈】＞》〉]+)[】＞》〉]?$")
_SIGNS = re.compile(r"[\W_]+")
_OUTER_SIGNS = re.compile(r"^[\W_]+|(?<=\w)[^\w+#]+$")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|[a-z0-9-]+(?:\.[a-z0-9-]+)*\.(?!js$|py$)[a-z]{2,}(?::\d+)?(?:/\S*)?")


def visible(text: str) -> str:
    return _NOT_CHARACTERS.sub("\ufffd", _INVISIBLE.sub("", text))


def tidy(text: str, limit: int) -> str:
    return " ".join(visible(text).split())[:limit].rstrip()


def category_name(text: str) -> str:
    """Without the bullet, count, "@" or blurb that shares a link with the name."""
    lines = re.split(r"[\n\t]", text[: 4 * MAX_NAME].strip(_BULLETS + "\n\t"))
    # A tile may open with an emoji or its count.
    line = next((each for each in lines if _SIGNS.sub("", each) and not _COUNT_LINE.match(each)), lines[0])
    name = tidy(line, 2 * MAX_NAME).rstrip("@＠ ")
    name = _FINAL_COUNT.sub("", name).rstrip("@＠/:：")
    return standard_name(_ENCLOSED.sub(r"\1", name).strip(_BULLETS)[:MAX_NAME].rstrip())


def is_counted(text: str, following: str) -> bool:
    """Whether a number of listings is shown in a link's text or right after it."""
    return bool(_FINAL_COUNT.search(text[-60:]) or _COUNT_LINE.search(text) or _LEADING_COUNT.match(following))


def description_from(text: str) -> str:
    return tidy(text, 2 * MAX_DESCRIPTION).lstrip(" -–—―:：…・|/／,、.。").rstrip(_BULLETS + "|[(-")[:MAX_DESCRIPTION]


def is_address(text: str) -> bool:
    return bool(_ADDRESS.fullmatch(text))


def bare(text: str) -> str:
    """In lower case, without the signs around it."""
    return _OUTER_SIGNS.sub("", standard_name(text[:MAX_TITLE]).lower())


def squeezed(text: str) -> str:
    """Only the letters and digits, in lower case, as a name and its slug have them in common."""
    return _SIGNS.sub("", standard_name(text).lower())


def letters_in(text: str) -> int:
    return sum(map(str.isalpha, text))
