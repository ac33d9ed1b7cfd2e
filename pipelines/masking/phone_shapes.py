"""How phone numbers are written. Each function gives the place where one ends, or 0 where there is none."""

import re

import phonenumbers

_DASH = "[-ー]"
_GAP = r"(?: ?[-ー.] ?|[/・]| {1,2})"
# A unit makes it a quantity. A longer word may be one that only a tag parted from the number.
_UNIT = r" ?(?:円|ドル|[€£]|USD|JPY|EUR|(?:[mk]g|m[lm]|[KMG]B|px)(?![A-Za-z]))(?! ?[0-9])"
_END = rf"(?![0-9%]|[-ー.:][0-9]|,[0-9]{{2,3}}(?![-ー0-9(.,])|(?!x|ext)[a-z]{{1,2}}(?![a-z])|{_UNIT})"
GROUPS = re.compile(rf"\(?\+? ?\(?[0-9]{{1,15}}+(?:(?:{_GAP}?\( ?| ?\){_GAP}?|{_GAP})[0-9]{{1,12}}+){{0,6}}")
"""Groups of digits that could be a number, perhaps with more after it."""

_ONE = rf"(?:1{_GAP}?)?"
_TOLL_FREE = "8(?:00|33|44|55|66|77|88)"
_NORTH_AMERICAN = re.compile(
    rf"(?:{_ONE}\( ?[0-9]{{3}} ?\){_GAP}?[0-9]{{3}}{_GAP}?[0-9]{{4}}"
    rf"|(?:1{_GAP})?[0-9]{{3}}(?P<gap>{_DASH}|\.| - )[0-9]{{3}}(?P=gap)[0-9]{{4}}"
    rf"|(?:1{_GAP}?{_TOLL_FREE}){_GAP}[0-9]{{3}}{_GAP}?[0-9]{{4}}"
    # In letters, as 1-800-FLOWERS.
    rf"|(?:{_ONE}\({_TOLL_FREE}\) ?|1{_GAP}{_TOLL_FREE}{_GAP}|800-)"
    rf"(?=[0-9-]{{0,5}}[A-Z]{{2}})(?:[A-Z0-9]-?){{6,10}}[A-Z0-9](?![A-Za-z])){_END}"
)
# Japan, the UK and most other countries start a national number with 0.
_AREA = "0[1-9][0-9]{0,3}"
_WITH_TRUNK_PREFIX = re.compile(
    rf"(?:(?:\({_AREA}\){_GAP}?|{_AREA}\) ?)[0-9]{{1,4}}{_GAP}?[0-9]{{3,4}}"
    rf"|{_AREA} ?\([0-9]{{1,4}}\){_GAP}?[0-9]{{3,4}}"
    rf"|{_AREA}(?P<gap>{_GAP})[0-9]{{1,4}}(?:(?P=gap)|{_DASH})[0-9]{{3,4}}"
    rf"|{_AREA}(?:[ /]|{_DASH})[0-9]{{6,8}}"
    rf"|0120(?:{_DASH}[0-9]{{2}}){{3}}"
    rf"|0[1-9](?P<pair>[ .])[0-9]{{2}}(?:(?P=pair)[0-9]{{2}}){{3}}){_END}"
)
_IF_VALID = {
    "US": re.compile(rf"(?:1{_GAP})?[2-9][0-9]{{2}}(?:[ /]|{_DASH} ?)[0-9]{{3}}(?: |{_DASH} ?)[0-9]{{4}}{_END}"),
    "JP": re.compile(rf"0[789]0[0-9]{{8}}{_END}"),
    "AU": re.compile(rf"1[38]00 [0-9]{{3}} [0-9]{{3}}{_END}"),
}
"""Shapes that other figures have too."""
_LOCAL = re.compile(rf"[2-9][0-9]{{2,3}}{_DASH}[0-9]{{4}}{_END}")

_YEAR = r"(?:19|20)\d\d"
_OTHER_FIGURE = re.compile(
    rf"(?:{_YEAR}[-./ ]\d\d?[-./ ]\d\d?|\d\d?[-./]\d\d?[-./]{_YEAR}|{_YEAR} ?[-/] ?{_YEAR})(?!\d)"
    r"|(?:\d+\.\d\d?(?: ?- ?\d+\.\d+)?|[01]\d[03]0 ?- ?[12]\d[03]0|[1-9]\d{0,2}(?:\.\d{3})*\.000)$"
)
"""A date, a range of years, a decimal, opening hours or a round sum."""
_SIGNED_FIGURE = re.compile(r"\(?\+ ?(?:\d+\.\d{1,8}(?:[ /-].*)?|\d{1,3}(?:[ .]\d{3}){2}|\d+(?:[ .]?000){2,}|\d{1,9})")
_EXIT_CODE = re.compile(r"(?:011|00)[- ]?(?=[1-9][0-9]{0,2}[- (])")
_COUNTRY_CODE = re.compile(r"\([1-9]\d{0,2}(?:-\d{1,4})?\) ?\d+[-. ]\d|[1-9]\d{0,2}(?: ?\(0\)|-\d{1,4}-\d{3})")
_GOES_ON = re.compile(r" [0-9]{2,4}(?![-:./]?[0-9]| ?[a-zA-Z]|[年月日時])")
_ENDS = re.compile(_END)
_DIGITS = re.compile("[0-9]+")


def national(text: str, start: int) -> int:
    if match := _NORTH_AMERICAN.match(text, start):
        return match.end()
    if match := _WITH_TRUNK_PREFIX.match(text, start):
        return match.end() if 10 <= len(_digits(match[0])) <= 11 and not _OTHER_FIGURE.match(match[0]) else 0
    for region, shape in _IF_VALID.items():
        if (match := shape.match(text, start)) and is_valid(match[0], region):
            return match.end()
    return 0


def local(text: str, start: int) -> int:
    """With no area code."""
    match = _LOCAL.match(text, start)
    return match.end() if match and not _OTHER_FIGURE.match(match[0]) else 0


def international(groups: re.Match[str]) -> int:
    """After a plus. The country's plan says where it ends; a likely length is enough, since plans change."""
    if _SIGNED_FIGURE.fullmatch(groups[0]):
        return 0
    valid = likely = 0
    for end, digits in _readings(groups):
        if not (number := _parsed(f"+{digits}")):
            continue
        if phonenumbers.is_valid_number(number):
            valid = end
            if not _GOES_ON.match(groups.string, end):
                break
        elif (len(digits) >= 10 or _has_right_length(number)) and (not likely or _GOES_ON.match(groups.string, likely)):
            likely = end
    return valid or likely


def without_plus(groups: re.Match[str]) -> int:
    """With a country code but no plus, as 011-81-3-1234-5678, 81-3-1234-5678 or (852) 2841-1311."""
    written = groups[0]
    exit_code = _EXIT_CODE.match(written)
    if not (exit_code or _COUNTRY_CODE.match(written)) or _OTHER_FIGURE.match(written):
        return 0
    skipped = exit_code[0] if exit_code else ""
    country = _DIGITS.findall(written, len(skipped))[0]
    for end, digits in _readings(groups):
        number = _parsed("+" + digits.removeprefix(_digits(skipped)))
        if not number or len(digits) < 9 or str(number.country_code) != country:
            continue
        if phonenumbers.is_valid_number(number) or (end == groups.end() and "(" in written):
            return end
    return 0


def any_number(groups: re.Match[str]) -> int:
    """For after a word such as Tel. It ends once it is long enough, so that what follows it stays."""
    readings = _readings(groups)
    enough = 11 if groups[0].startswith(("+", "(+", "00", "011")) else 10
    end = next((end for end, digits in readings if len(digits) >= enough), readings[-1][0] if readings else 0)
    if readings and readings[-1][0] == groups.end() and _GOES_ON.match(groups.string, end):
        end = groups.end()
    return 0 if _OTHER_FIGURE.match(groups.string[groups.start() : end]) else end


def is_valid(written: str, region: str) -> bool:
    number = _parsed(_digits(written), region)
    return number is not None and phonenumbers.is_valid_number(number)


def _readings(groups: re.Match[str]) -> list[tuple[int, str]]:
    """Each place where the number could end, with its digits up to there; shortest first."""
    readings, digits = [], ""
    for group in _DIGITS.finditer(groups.string, groups.start(), groups.end()):
        digits += group[0]
        if 7 <= len(digits) <= 17 and _ENDS.match(groups.string, group.end()):
            readings.append((group.end(), digits))
    return readings


def _has_right_length(number: phonenumbers.PhoneNumber) -> bool:
    return phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE


def _parsed(digits: str, region: str | None = None) -> phonenumbers.PhoneNumber | None:
    try:
        return phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return None


def _digits(written: str) -> str:
    return "".join(_DIGITS.findall(written))
