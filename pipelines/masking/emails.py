"""E-mail addresses, also those written to get past harvesters."""

import re
from collections.abc import Iterator
from functools import cache
from heapq import merge
from itertools import islice

from pipelines.masking.view import before
from pipelines.text.content import Range
from pipelines.text.stop_words import STOP_WORDS

_LETTER = "a-zA-Z0-9À-ÖØ-öø-ɏ"
_OPEN, _CLOSE = r"\[({<【〔「", r"\])}>】〕」"
_SYMBOLS = "★☆●○◎■□◆◇▲△※"
_AT_WORD = "(?i:at|at[ -]?mark|@|アット(?:マーク)?|あっと(?:まーく)?)"
_SPELLED_DOT = rf" ?[{_OPEN}] ?(?i:dot|\.|ドット|どっと) ?[{_CLOSE}] ?| (?:dot|DOT) |[_-](?:dot|DOT)[_-]|ドット"
# Each pattern starts with a literal or one class, which the regex engine skips to quickly.
_SIGN = re.compile(
    rf"[@%{_OPEN}{_SYMBOLS}ア_](?:(?<=[@{_SYMBOLS}])|(?<=%)40|(?<=ア)ット(?:マーク)?|(?<=_)(?:at|AT)_"
    rf"|(?<=[{_OPEN}]) ?(?:{_AT_WORD}|[{_SYMBOLS}]) ?[{_CLOSE}])"
)
_WORD_SIGNS = [re.compile(rf" {word} (?=[\w-]{{1,63}}+(?:\.\w|{_SPELLED_DOT}))") for word in ("at", "AT")]
_LEGEND = re.compile(r"を[「 ]?(?:半角の?)?[「 ]?(?:@|アットマーク)")
_STAND_IN = re.compile(r"(\([!-~]{1,6}\)|\[[!-~]{1,6}\]|[^\w\s@.\0「」\"'()])[」\"' )]?\Z")
_LABEL = re.compile(rf"(?:[{_LETTER}]|-(?!dot-|DOT-)){{1,63}}")
_DOT = re.compile(rf"{_SPELLED_DOT}|\.")
_BACKWARDS = re.compile(
    rf"(?:[{_LETTER}._%+-]|(?<=[a-z])['’](?=[{_LETTER}])| ?[{_CLOSE}] ?(?i:tod|\.) ?[{_OPEN}] ?| (?:tod|TOD) )+"
)
_NAMES = re.compile(r"\{[a-z][\w.-]*(?:, ?[a-z][\w.-]*)+\}\Z", re.A)
"""As papers write their authors' addresses: {aiko,ben}@example.org."""
_FIRST = re.compile(f"[{_LETTER}]")
_CUE = re.compile(r"(?i:mail|contact|メール|アドレス|連絡先)\W{0,2}[:|\t】\]]\W{0,3}$")
_PROVIDERS = frozenset(["gmail", "googlemail", "hotmail", "protonmail"])
_RESERVED = frozenset(["example", "test", "invalid"])
# Where a tag was all that parted an address from the next word.
_RUN_ON = re.compile(r"[a-z]{2,}(?=[A-Z0-9-])|com|net|org|edu|gov|jp")
_FILE_NAME = re.compile(r"\d(?:\.\d)?x\.[a-z]+$")
_MOST_LABELS, _LONGEST_NAME = 8, 100


def find_emails(text: str) -> Iterator[Range]:
    done = 0
    for sign in merge(*(each.finditer(text) for each in (_SIGN, *_WORD_SIGNS, *_own_signs(text))), key=re.Match.start):
        if sign.start() > done and (found := _address(text, sign, done)):
            yield found
            done = found[1]


def _own_signs(text: str) -> list[re.Pattern[str]]:
    """Japanese pages choose any sign, and say so: `*を@に変えてください`."""
    legends = (_STAND_IN.search(before(text, legend.start(), 10)) for legend in islice(_LEGEND.finditer(text), 3))
    return [re.compile(f" ?{re.escape(legend[1])} ?") for legend in legends if legend]


def _address(text: str, sign: re.Match[str], earliest: int) -> Range | None:
    name_end = sign.start() - (text[sign.start() - 1] == " ")
    domain_start = sign.end() + text.startswith(" ", sign.end())
    if not (end := _domain_end(text, domain_start)):
        return None
    if names := _NAMES.search(text, max(name_end - _LONGEST_NAME, earliest), name_end):
        return names.start(), end
    backwards = _BACKWARDS.match(before(text, name_end, min(_LONGEST_NAME, name_end - earliest))[::-1])
    if not backwards or not (first := _FIRST.search(text, name_end - backwards.end(), name_end)):
        return None
    start = first.start()
    name, domain = text[start:name_end], text[domain_start:end]
    # A picture for dense screens, a repository, and an account in the fediverse.
    if _FILE_NAME.match(domain) or (name == "git" and text.startswith(":", end)) or text[start - 1 : start] == "@":
        return None
    # A product of matrices, as in A@B.to(device).
    if len(name) == 1 and name.isupper() and len(_DOT.split(domain)[0]) == 1:
        return None
    between = text[name_end:domain_start]
    could_be_prose = " " in between and between.strip() in ("@", "at", "AT", *_SYMBOLS)
    if could_be_prose and not _is_meant(name, domain, before(text, start, 20), between == " @ " and _is_usual(domain)):
        return None
    return None if between in _SYMBOLS and domain.lower().startswith("www.") else (start, end)


def _is_meant(name: str, domain: str, lead: str, has_sign: bool) -> bool:
    """Tells `jo at example dot com` from `shop at example.com` and `look at the dot com boom`."""
    host = _DOT.split(domain)[0].lower()
    if name.lower() in STOP_WORDS or host in STOP_WORDS or host == "www":
        return False
    return bool(
        re.search(_SPELLED_DOT, domain) or host in _PROVIDERS or _CUE.search(lead) or (has_sign and name.islower())
    )


def _is_usual(domain: str) -> bool:
    """Most other endings are also the names of attributes in code."""
    return domain.endswith((".com", ".org", ".net", ".edu", ".jp"))


def _domain_end(text: str, place: int) -> int:
    """After the last label that is a top-level domain; 0 if none is."""
    end = 0
    for number in range(_MOST_LABELS):
        if not (label := _LABEL.match(text, place)):
            break
        # In `a@example.com.Call us`, a new sentence has begun.
        if end and label[0].istitle() and text[end - 1].islower():
            break
        if number and label[0].lower() in _top_level_domains():
            end = label.end()
        elif number and (part := _RUN_ON.match(label[0])) and part[0] in _top_level_domains():
            end = place + part.end()
        if not (dot := _DOT.match(text, label.end())):
            break
        place = dot.end()
    return end


@cache
def _top_level_domains() -> frozenset[str]:
    from tldextract import TLDExtract

    # The bundled list only: by default the library downloads one.
    suffixes = TLDExtract(suffix_list_urls=(), cache_dir=None).tlds
    return _RESERVED | {suffix.rpartition(".")[2] for suffix in suffixes}
