"""Which column of a tree's table is which, from English or Japanese headings."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pipelines.formats.readers.delimited import plain_heading

ROWS_SEARCHED = 30
_CATEGORY = "(?:category|categories|topic|class|genre|sector|industry|カテゴリー?|分類|ジャンル|業種)"
_NAME = "(?:name|title|label|名前|名称|名)"
_ID = "(?:id|code|no|number|key|コード|番号|記号)"
_ROLES = {
    "id": f"(?:unique|{_CATEGORY})?{_ID}",
    "parent": f"(?:parent|broader|親|上位){_CATEGORY}?(?:unique)?(?:{_ID}|{_NAME})?",
    "level": "level|depth|tier|階層|レベル|深さ",
    "name": f"(?:{_CATEGORY}|項目|分類項目)?{_NAME}|項目",
    "path": f"(?:full)?{_CATEGORY}?(?:path|パス)|{_CATEGORY}",
    "description": f"{_CATEGORY}?(?:desc|descriptions?|definition|notes?|scopenotes?|summary)"
    "|(?:項目の)?説明文?|概要|定義|内容|備考",
    "keywords": "keywords?|terms|tags|examples?|キーワード|関連語|タグ|例|事例|例示",
    "other_names": "(?:other|alt|alternative|alternate)(?:name|label)s?|alias(?:es)?|synonyms?|translation"
    "|別名|別称|同義語",
}
_NUMBERED = re.compile(
    rf"(?:{_CATEGORY}?(?:tier|level|lv|l|レベル|階層)|{_CATEGORY}|第)(\d+)(?:階層|分類|層)?(?:{_NAME})?"
)
_RANKS = ("top|main|major|大", "", "middle|中", "sub|child|minor|サブ|子|小", "subsub|孫|細")
_LANGUAGE = re.compile(r"english|japanese|英語|日本語|(?<![a-z])(?:en|ja|jp|de|fr|es|zh|ko)(?![a-z])")


@dataclass(frozen=True)
class Headings:
    row: int
    roles: dict[str, list[int]]
    """The columns in each role. Of several that hold names, the first counts and the others are translations."""
    tiers: list[list[int]]
    """The same for each tier, from the top down."""

    @property
    def count(self) -> int:
        return sum(map(len, (*self.roles.values(), *self.tiers)))


def find_headings(rows: Sequence[Sequence[str]]) -> Headings | None:
    """The row with most headings. Titles may come before it."""
    found = []
    for number, row in enumerate(rows[:ROWS_SEARCHED]):
        headings = _headings_in(number, row)
        # One word such as `Topic` may as well be a category, unless it stands where a heading would.
        is_first = not any(rows[number - 1]) or not number or all(_width(each) < _width(row) for each in rows[:number])
        if (headings.tiers or headings.roles.keys() & {"name", "path"}) and (headings.count > 1 or is_first):
            if headings.count == _width(row) == 1 and sum(map(any, rows[:number])) > 2:
                continue
            found.append(headings)
    return max(found, key=lambda each: each.count, default=None)


def _width(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _loosely(row: Sequence[str], roles: defaultdict[str, list[int]]) -> defaultdict[str, list[int]]:
    """Published tables have headings such as `NAICS Code` and `NAICS Title`, or call a code's name its description."""
    loose, taken = defaultdict(list, roles), {column for columns in roles.values() for column in columns}
    for column, cell in enumerate(row):
        words = re.findall("[A-Z]?[a-z]+|[A-Z]+", cell[:80])
        if column not in taken and words and (role := _role_of(words[-1].lower())):
            role = "parent" if "parent" in cell.lower() else role
            if role not in roles or role == "description":
                loose[role].append(column)
    if "id" in loose and "description" in roles and not loose.keys() & {"name", "path"}:
        loose["name"] = [column for column in roles["description"] if row[column].lower().startswith("desc")]
        loose["description"] = [column for column in loose["description"] if column not in loose["name"]]
    found = defaultdict(list, {role: columns for role, columns in loose.items() if columns})
    return found if len(found) > 1 else roles


def _role_of(heading: str) -> str | None:
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, heading)), None)


def _headings_in(number: int, row: Sequence[str]) -> Headings:
    roles: defaultdict[str, list[int]] = defaultdict(list)
    tiers: defaultdict[int, list[int]] = defaultdict(list)
    is_ranked = False
    texts = [unicodedata.normalize("NFKC", cell[:80]).lower() for cell in row]
    # `Name` comes before `English name`, wherever they stand.
    for column, text in sorted(enumerate(texts), key=lambda each: bool(_LANGUAGE.search(each[1]))):
        heading = plain_heading(_LANGUAGE.sub("", text))
        ranks = (n for n, rank in enumerate(_RANKS) if rank and re.fullmatch(f"(?:{rank}){_CATEGORY}{_NAME}?", heading))
        if numbered := _NUMBERED.fullmatch(heading):
            tiers[int(numbered[1])].append(column)
        elif (rank := next(ranks, None)) is not None:
            tiers[rank].append(column)
            is_ranked = rank > _RANKS.index("") or is_ranked
        elif role := _role_of(heading):
            roles[role].append(column)
        elif not heading and _LANGUAGE.search(text) and _width(row) > 1:
            roles["name"].append(column)
    if not tiers and not roles.keys() & {"name", "path"}:
        roles = _loosely(row, roles)
    # `Category` before `Subcategory` is the first tier.
    if (
        tiers
        and is_ranked
        and "path" in roles
        and "parent" not in roles
        and roles["path"][0] < min(map(min, tiers.values()))
    ):
        tiers[min(tiers) - 1] = roles.pop("path")
    return Headings(number, dict(roles), [tiers[rank] for rank in sorted(tiers)])
