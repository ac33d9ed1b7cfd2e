"""Cells that say nothing, and rows that are comments."""

import re
import unicodedata
from collections.abc import Sequence

from pipelines.formats.site_lists.records import plain_address

_NOTHING = re.compile(
    r"|ー+|na|none|null|nil|nan|unknown|tb[acd]|not(available|applicable|set|found)|no(web)?site|nourl|nodata|blank"
    r"|uncategori[sz]ed|unclassified|(該当|特に|記載|情報)?(なし|無し|ナシ)|無|不明|不詳|未(定|分類|設定|記入|確認)|空白"
)
_EXCEL_ERROR = re.compile(r"#(REF!|VALUE!|NAME\?|DIV/0!|NUM!)")
_NUMBERING = re.compile(r"#\s*(\d*|of\b.*)")


def cell_at(row: Sequence[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def is_blank(cell: str) -> bool:
    """Empty, or what people and programs write for that, such as `N/A`, `-` and `不明`."""
    word = re.sub(r"[\s()\[\]<>#/.?*_×・\u2010-\u2015\u2212\u2500-]", "", unicodedata.normalize("NFKC", cell[:80]))
    return bool(_NOTHING.fullmatch(word.lower()) or _EXCEL_ERROR.fullmatch(cell))


def may_be_comment(row: Sequence[str]) -> bool:
    """Or the fence around a table that was copied from Markdown."""
    return row[0].startswith(("#", "```")) and (row[0].startswith("# ") or not any(row[1:]))


def is_comment(row: Sequence[str], url: int) -> bool:
    """Before the column of addresses, a cell may begin with `#`: `# of staff`, `# 2`, `# One Cafe`."""
    if not may_be_comment(row):
        return False
    address = cell_at(row, url)
    is_numbered = len(row) > url and _NUMBERING.fullmatch(row[0]) and (row[0] != "#" or address)
    return not (url and (is_numbered or plain_address(address) or (address and is_blank(address))))
