"""Finding a whole date, as English and Japanese pages write it. A year alone, as in a copyright line, is none."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925}
_NAME = (
    r"(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|(?:sept?|nov|dec)(?:ember)?|oct(?:ober)?"
)
_YEAR, _DAY = r"(?:19|20)\d\d", r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    # The first characters of all the alternatives, which spares most places the rest.
    r"(?=[\d令平昭]|[adfjmnos][aceopu][bcglnprtvy])(?:{})".format(
        "|".join(
            [
                rf"(?<!\d)(?P<y1>{_YEAR}) ?[-/.年] ?(?P<m1>\d\d?) ?[-/.月] ?(?P<d1>\d\d?)(?!\d)",
                rf"(?P<era>{'|'.join(_ERAS)}) ?(?P<y2>\d\d?|元) ?年 ?(?P<m2>\d\d?) ?月 ?(?P<d2>\d\d?)",
                rf"(?P<m3>{_NAME})\.? (?P<d3>{_DAY}),? (?P<y3>{_YEAR})",
                rf"(?<!\d)(?P<d4>{_DAY})[ -](?:of )?(?P<m4>{_NAME})[.,]?[ -](?P<y4>{_YEAR})",
                rf"(?<!\d)(?P<a5>\d\d?)(?P<mark>[-/.])(?P<b5>\d\d?)(?P=mark)(?P<y5>{_YEAR})(?!\d)",
                rf"(?P<y6>{_YEAR}) (?P<m6>{_NAME}) (?P<d6>\d\d?)(?!\d)",
                rf"^(?P<y7>{_YEAR})(?P<m7>\d\d)(?P<d7>\d\d)(?:T|$)",
            ]
        )
    ),
    re.I,
)
_HAS_YEAR = re.compile("19|20|２０|１９|年")


def may_have_date(text: str) -> bool:
    """A quick test, which most lines fail."""
    return _HAS_YEAR.search(text) is not None


def date_in(text: str) -> str:
    """The first, as 2026-01-31; empty where there is none."""
    return next((found for found, _, _ in dates_in(text)), "")


def dates_in(text: str) -> Iterator[tuple[str, str, str]]:
    """Each, with the text between it and the date before, and the text after it."""
    if not may_have_date(text):
        return
    text, done = unicodedata.normalize("NFKC", text.strip()), 0
    for match in _DATE.finditer(text):
        if found := _read({name.rstrip("1234567"): value for name, value in match.groupdict().items() if value}):
            yield found, text[done : match.start()], text[match.end() :]
        done = match.end()


def without_dates(text: str) -> str:
    return _DATE.sub("|", text) if may_have_date(text) else text


def _read(parts: dict[str, str]) -> str:
    year = int(parts["y"].replace("元", "1")) + _ERAS.get(parts.get("era", ""), 0)
    if "mark" in parts:
        first, second = int(parts["a"]), int(parts["b"])
        # 3/4/2025 is in March or in April, and the page does not say which. With dots, the day is always first.
        if parts["mark"] != "." and first != second and max(first, second) <= 12:
            return ""
        day, month = (second, first) if second > 12 else (first, second)
    else:
        day = int(parts["d"].lower().rstrip("stndrh"))
        month = int(parts["m"]) if parts["m"].isdigit() else _MONTHS.index(parts["m"][:3].casefold()) + 1
    try:
        found = date(year, month, day).isoformat()
    except ValueError:
        return ""
    # This is how a program writes that it has no date.
    return "" if found in ("1970-01-01", "1969-12-31", "1900-01-01") else found
