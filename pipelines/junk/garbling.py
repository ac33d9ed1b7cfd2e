"""Text that was read in the wrong encoding, known by sequences that no language writes."""

import re

from pipelines.text.language import excerpts

# What the upper half of the Western and Central European encodings reads as.
_SIGNS = "\x80-\x9f¡-¿×÷ŒœŠšŸŽžƒˆ˜‚„†‡‰‹›€™–—‘’“”•…"
_LETTERS = "À-ÖØ-öø-ÿ"
_MARKS = re.compile(
    # No mark starts with plain ASCII or kana, and saying so first is several times quicker.
    "(?=[^\t\n -~、-ヿ])(?:" + "|".join([
        # Bytes that the encoding does not have.
        "[\ufffd\x80-\x9f]+",
        # A script with no ASCII letters, read as Western.
        f"[{_SIGNS}{_LETTERS}]{{4,}}",
        "(?:[‚ƒ][^\\s]){2,}",
        # UTF-8, read as Western, as Cyrillic and as Shift_JIS.
        f"[ÃÅÄ][{_SIGNS}]|[â-é][{_SIGNS}]{{2}}",
        "(?:[РС][^\0-\x7f]){3,}|(?:[гдежзий][^\0-\x7fа-я]{2}){2,}",
        "[縺繧繝].|[一-龥][ｦ-ﾟ](?=[一-龥])",
        # EUC-JP read as Shift_JIS, and ISO-2022-JP as ASCII.
        "(?:[､･][^\\s､･]){3,}",
        "\x1b\\$[B@][!-~]*",
    ]) + ")"
)  # fmt: skip
_UNUSUAL = re.compile("[\x1b\x80-\u2122縺繧繝､･-ﾟ\ufffd]")
"""Every mark has one of these, and sound English or Japanese often has none."""
_ORNAMENT = re.compile("[\xa0–—‘’“”•…·«»°±×÷¯¨´¸¦§¶†‡¬]*")
# What the detector takes UTF-8 with an invalid byte for. Written in one of these again, the text is UTF-8.
_TAKEN_FOR = ("iso8859-5", "cp866", "koi8-r", "iso8859-7")
_UTF8_RUN = re.compile(rb"(?:[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}){3,}")
_GREEK_OR_CYRILLIC = re.compile("[Α-џ]")
_LEAST_MARKS, _LEAST_SHARE = 6, 0.2


def is_garbled(text: str) -> bool:
    """A few stray marks do not count: the page must be hard to read."""
    if text.isascii() and "\x1b" not in text:
        return False
    if not _UNUSUAL.search(sample := excerpts(text)):
        return False
    marks = sum(len(mark) for mark in _MARKS.findall(sample) if not _is_ornament(mark))
    if _GREEK_OR_CYRILLIC.search(sample):
        marks = max(marks, *(len(b"".join(_UTF8_RUN.findall(sample.encode(each, "replace")))) for each in _TAKEN_FOR))
    return marks >= _LEAST_MARKS and marks >= _LEAST_SHARE * len("".join(sample.split()))


def _is_ornament(mark: str) -> bool:
    """Rules and borders repeat a few signs."""
    return "\ufffd" not in mark and (bool(_ORNAMENT.fullmatch(mark)) or (len(mark) > 7 and len(set(mark)) <= 4))
