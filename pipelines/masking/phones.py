"""Phone numbers: by their shape where that is telling, and otherwise by the word before them."""

import re
from collections.abc import Iterator

import phonenumbers

from pipelines.masking.view import HIDDEN, after, before
from pipelines.text.content import Range

_DASH = "[-ー]"
_GAP = rf"(?: ?{_DASH} ?|[./・]| {{1,2}})"
_FIGURES = re.compile(r"[0-9][-ー0-9 ./・()]{4,}[0-9A-Z]")
_START = re.compile(r"\(?\+ ?\(?[0-9]|\( ?[0-9]|(?<![0-9])[0-9]")
_END = r"(?![0-9%]|[-ー.,:][0-9]|[a-z](?<!x)(?<!e(?=xt))(?![a-z]{{2}})| ?(?:円|ドル|USD|JPY|EUR))"
_GROUPS = re.compile(rf"\(?\+? ?\(?[0-9]{{1,15}}+(?:(?:{_GAP}?\( ?| ?\){_GAP}?|{_GAP})[0-9]{{1,12}}+){{0,6}}")
_ENDS = re.compile(_END)
_DIGITS = re.compile("[0-9]+")

_ONE = rf"(?:1{_GAP}?)?"
_TELLING = re.compile(
    "(?:"
    # North America
    rf"{_ONE}\( ?[0-9]{{3}} ?\){_GAP}?[0-9]{{3}}{_GAP}?[0-9]{{4}}"
    rf"|(?:1{_GAP})?[0-9]{{3}}(?:{_GAP}[0-9]{{3}}{_DASH}|\.[0-9]{{3}}\.| - [0-9]{{3}} - )[0-9]{{4}}"
    rf"|1{_GAP}8(?:00|33|44|55|66|77|88){_GAP}[0-9]{{3}}{_GAP}?[0-9]{{4}}"
    rf"|{_ONE}\(?8(?:00|33|44|55|66|77|88)(?:\) ?|[-.]|(?<=1.8..) )"
    r"(?=[0-9-]{0,7}[A-Z])(?:[A-Z0-9][-.]?){6,10}[A-Z0-9](?![A-Za-z])"
    f"){_END}"
)
_TRUNK = re.compile(
    # Japan, the UK and most other countries start a national number with 0.
    rf"(?:(?:\(0[1-9][0-9]{{0,3}}\){_GAP}?|0[1-9][0-9]{{0,3}}\) ?)[0-9]{{1,4}}{_GAP}?[0-9]{{3,4}}"
    rf"|0[1-9][0-9]{{0,3}} ?\([0-9]{{1,4}}\) ?[0-9]{{3,4}}"
    rf"|0[1-9][0-9]{{0,3}}(?P<gap>{_GAP})[0-9]{{1,4}}(?:(?P=gap)|{_DASH})[0-9]{{3,4}}"
    rf"|0[1-9][0-9]{{1,3}}(?:[ /]|{_DASH})[0-9]{{6,8}}"
    rf"|0120{_DASH}[0-9]{{2}}{_DASH}[0-9]{{2}}{_DASH}[0-9]{{2}}"
    r"|0[1-9](?P<pair>[ .])[0-9]{2}(?:(?P=pair)[0-9]{2}){3}"
    f"){_END}"
)
_SPACED = re.compile(rf"(?:1 )?[2-9][0-9]{{2}} [2-9][0-9]{{2}} [0-9]{{4}}{_END}")
_MOBILE = re.compile(rf"0[789]0[1-9][0-9]{{7}}{_END}")
_OTHER_FIGURE = re.compile(
    r"(?:(?:19|20)\d\d[-./ ]\d\d?[-./ ]\d\d?|\d\d?[-./]\d\d?[-./](?:19|20)\d\d"
    r"|(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d)(?!\d)"
    r"|\d+\.\d{1,2}(?: ?- ?\d+\.\d+)?$|\d{3,4} ?- ?\d\d[03]0$(?<![^012]....)(?<=^.{9})|\d{1,3}(?:\.\d{3})+$"
)
"""A date, a range of years, a decimal, opening hours or thousands."""

_CUE = re.compile(
    r"(?:(?<![a-z])(?:tel|tele?fon[eo]?|tél|(?:tele|cell|free)?phones?|ph|(?:tele)?fax|facsimile|telex|hotline|helpline"
    r"|whatsapp|toll[- ]free|dial|call(?:ing)?(?: us| me)?(?: toll[- ]free| free| now| today)?(?: at| on)?"
    r"|(?:mobile|mob|cell|voice|[tfpm])(?= ?[.:=]| no| num))(?:[ _]?(?:number|no|#)s?)?(?: is)?"
    r"|電話|でんわ|携帯|ファックス|ファクス|ファクシミリ|ダイヤル|直通|連絡先|問い?合わ?せ先?|[℡☎☏✆📞📠])"
    r"(?:番号)?(?: ?\([^()\n]{1,10}\))?[はも]?[^\w\0$¥£€〒,;、。]{0,5}\Z",
    re.I,
)
_CUE_AFTER = re.compile(r" ?\((?:tel|phone|fax|voice|代表?|直通)\)", re.I)
_OTHER_CUE = re.compile(
    r"(?:(?<![a-z])(?:isbn(?:-?1[03])?|issn|doi|sku|upc|ean|jan|asin|id|p/n|ref|version|ver|v|build"
    r"|(?:part|model|item|serial|order|invoice|account|patent|case|licen[cs]e|tracking|registration)"
    r"(?= ?[:#]| no| num))"
    r"(?: ?(?:number|no))?|(?:型|品|注文|製品|商品|登録|口座|郵便|管理|会員)番号?)[ .:#|]{0,4}\Z|[$¥£€〒] ?\Z",
    re.I,
)
_JOINED = re.compile(r"(?:[0-9][-ー.,]|[0-9_]|[A-Z0-9]-|(?<![A-Za-z])[A-Za-z]{1,2})\Z")
_IN_A_ROW = re.compile(r"[0-9] {1,2}\Z")
_ROW_GOES_ON = re.compile(r" {1,2}[0-9]")
_URL = re.compile(r"(?:://|www\.)[!-~]*\Z")
_LISTED = re.compile(rf"{HIDDEN}(?: ?[/,、・] ?| or )\Z")
_LOCAL = re.compile(rf"[2-9][0-9]{{2,3}}{_DASH}[0-9]{{4}}{_END}")


def find_phones(text: str, *, url: bool = False) -> Iterator[Range]:
    done = 0
    for figures in _FIGURES.finditer(text):
        for start in _START.finditer(text, max(figures.start() - 4, done), max(figures.end() - 4, done)):
            if start.start() >= done and (end := _end_of_number(text, start.start(), url)):
                yield _balanced(text, start.start(), end)
                done = end


def _end_of_number(text: str, start: int, url: bool) -> int:
    """0 where none starts here."""
    shaped = _TELLING.match(text, start) or _national(text, start)
    groups = _GROUPS.match(text, start)
    if not groups or not (shaped or len(groups[0]) >= 7):
        return 0
    lead = before(text, start, 40)
    international = groups[0].lstrip("(").startswith("+")
    if lead[-1:].isdigit() and not groups[0].startswith(("(", "+")):
        return 0
    cue = _CUE.search(lead) if not _IN_A_ROW.search(lead[-3:]) else None
    if not (cue or shaped or international or _could_be_one(text, groups, lead)):
        return 0
    if not cue and (_OTHER_CUE.search(lead[-28:]) or (groups[0][0] not in "(+" and _JOINED.search(lead[-3:]))):
        return 0
    if url or _URL.search(before(text, start, 200)):
        # Addresses are full of ids, so a number needs a parameter's name or must be one that could be dialled.
        if cue and cue[0].rstrip(" ").endswith(("=", ":")):
            return shaped.end() if shaped else _international(text, groups) or _any_number(text, groups)
        if international:
            return _international(text, groups) if lead.endswith(("/", "=", ":")) else 0
        alone = lead.endswith(("/", "=")) and shaped and not shaped[0].isdigit()
        return shaped.end() if shaped and alone and _is_valid(shaped[0], "JP", "US") else 0
    if international:
        return (0 if lead[-1:].isdigit() else _international(text, groups)) or (_any_number(text, groups) if cue else 0)
    if cue or _CUE_AFTER.match(text, groups.end()):
        return shaped.end() if shaped else _any_number(text, groups)
    if shaped:
        return 0 if _is_in_table(text, shaped, lead) else shaped.end()
    if local := _LISTED.search(lead) and _LOCAL.match(text, start):
        return local.end()
    return 0 if _IN_A_ROW.search(lead[-3:]) else _dialled_abroad(text, groups)


def _national(text: str, start: int) -> re.Match[str] | None:
    if match := _TRUNK.match(text, start):
        length = len("".join(_DIGITS.findall(match[0])))
        return match if 10 <= length <= 11 and not _OTHER_FIGURE.match(match[0]) else None
    match = _MOBILE.match(text, start) or _SPACED.match(text, start)
    return match if match and _is_valid(match[0], "JP" if match.re is _MOBILE else "US") else None


def _could_be_one(text: str, groups: re.Match[str], lead: str) -> bool:
    return bool(_ABROAD.match(groups[0]) or HIDDEN in lead or _CUE_AFTER.match(text, groups.end()))


def _is_in_table(text: str, number: re.Match[str], lead: str) -> bool:
    """Figures with only spaces between them, among others."""
    beside = _IN_A_ROW.search(lead[-3:]) or _ROW_GOES_ON.match(after(text, number.end(), 3))
    return bool(beside) and number[0].replace(" ", "").isdigit()


def _readings(text: str, groups: re.Match[str]) -> list[tuple[int, str]]:
    """Each place where the number could end, with its digits up to there; shortest first."""
    readings, digits = [], ""
    for group in _DIGITS.finditer(text, groups.start(), groups.end()):
        digits += group[0]
        if 7 <= len(digits) <= 17 and _ENDS.match(text, group.end()):
            readings.append((group.end(), digits))
    return readings


def _international(text: str, groups: re.Match[str]) -> int:
    """The country's plan says where the number ends. One of the right length passes too, since plans change."""
    if _SIGNED_FIGURE.fullmatch(groups[0]):
        return 0
    possible = 0
    for end, digits in _readings(text, groups):
        if number := _parsed(f"+{digits}", None):
            if phonenumbers.is_valid_number(number) and not _GOES_ON.match(text, end):
                return end
            reason = phonenumbers.is_possible_number_with_reason(number)
            if reason == phonenumbers.ValidationResult.IS_POSSIBLE or (len(digits) >= 10 and not possible):
                possible = end
    return possible


_SIGNED_FIGURE = re.compile(r"\(?\+ ?(?:\d+\.\d{1,8}(?:[ /-].*)?|\d{1,3}(?:[ .]\d{3}){2}|\d+(?:[ .]?000)+|\d{1,9})")
_GOES_ON = re.compile(r" [0-9]{2,4}(?![-0-9:./]| ?[a-zA-Z]{2})")
_ABROAD = re.compile(
    r"(?:011|00)[- ]?(?=[1-9][0-9]{0,2}[- (])|(?=\(?[1-9][0-9]{0,2}\)?[- ]\(?[0-9]{1,4}\)?[- ][0-9]{2,4}-[0-9]{3})"
)


def _dialled_abroad(text: str, groups: re.Match[str]) -> int:
    """With a country code but no plus, as in 011-81-3-1234-5678 or 81-3-1234-5678."""
    if not (prefix := _ABROAD.match(groups[0])) or _OTHER_FIGURE.match(groups[0]):
        return 0
    code = _DIGITS.findall(groups[0], prefix.end())[0]
    for end, digits in _readings(text, groups):
        number = _parsed("+" + digits[len(prefix[0].strip("- ")) :], None)
        if number and len(digits) >= 10 and str(number.country_code) == code and phonenumbers.is_valid_number(number):
            return end
    return 0


def _any_number(text: str, groups: re.Match[str]) -> int:
    """After a word such as Tel. It ends as soon as it is long enough, so that what follows it stays."""
    readings = _readings(text, groups)
    enough = 11 if groups[0].startswith(("+", "(+", "00", "011")) else 10
    end = next((end for end, digits in readings if len(digits) >= enough), readings[-1][0] if readings else 0)
    if len(readings) > 1 and readings[-1][0] == groups.end() and _GOES_ON.match(text, end):
        end = groups.end()
    return 0 if _OTHER_FIGURE.match(text[groups.start() : end]) else end


def _balanced(text: str, start: int, end: int) -> Range:
    """A bracket around the whole number stays."""
    if text[start] == "(" and ")" not in text[start:end]:
        return start + 1, end
    return start, end


def _is_valid(written: str, *regions: str) -> bool:
    numbers = (_parsed("".join(_DIGITS.findall(written)), region) for region in regions)
    return any(number and phonenumbers.is_valid_number(number) for number in numbers)


def _parsed(digits: str, region: str | None) -> phonenumbers.PhoneNumber | None:
    try:
        return phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return None
