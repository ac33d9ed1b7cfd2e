"""The licence that a page states in words, as in a footer. Few pages mark theirs up."""

import re
from collections.abc import Iterator, Sequence

from pipelines.text.links import Reference

_LONGEST_LINE, _MOST_NOTICES = 700, 5
_HINTS = ("CC", "Creative Commons", "クリエイティブ", "Free Documentation", "Open Government", "利用規約")
_TERMS = (
    r"(?i:(?: \d\.\d)?(?:\W{1,3}and)?[\W_]{0,3}(?:(?:(?-i:BY)|sa|nc|nd)(?![a-z])|attribution|share\W?alike"
    r"|non?\W?commercial|non?\W?deriv[a-z]*(?: works)?|表示|継承|非営利|改変禁止))"
)
_NAME = re.compile(
    rf"(?<![A-Za-z])(?:(?:CC|Creative Commons|クリエイティブ・?コモンズ){_TERMS}{{1,6}}|CC0"
    r"|GNU Free Documentation License|Open Government Licen[cs]e|政府標準利用規約|公共データ利用規約)(?:[ -]v?\d\.\d)?"
)
_ABOUT_THE_PAGE = re.compile(
    r"\b(?:this|the|these) (?:work|page|article|post|site|website|blog|document|content)s?\b.{0,60}?\bunder\b"
    r"|\bopen.access article\b|\b(?:text|content|contributions|documentation|article)s? (?:is |are )?\w+ under\b"
    r"|(?:この|本|当) ?(?:作品|記事|ページ|サイト|ウェブサイト|ホームページ|文書)|(?:テキスト|コンテンツ)は",
    re.I,
)
_COPYRIGHT = re.compile(r"©|copyright|\b(?:licen[cs]ed|available|released|distributed) under\b|ライセンス", re.I)
_CREDIT = re.compile(
    r"\b(?:photo|image|picture|illustration|icon|font|map|logo|music|video|theme|source|adapted|flickr|wikimedia)"
    r"|写真|画像|地図|アイコン|出典",
    re.I,
)
_RESERVED = re.compile(r"all rights reserved|無断", re.I)
_DEED = re.compile(r"https?://creativecommons\.org/(?:licenses|publicdomain)/[!-~]{1,80}\Z")


def stated_licence(lines: Sequence[str], main: Sequence[bool], references: Sequence[Reference]) -> str:
    """The licence's address if the notice links to it, else its name. Several are joined by commas."""
    whole = "\n".join(lines)
    if not (hints := [hint for hint in _HINTS if hint in whole]):
        return ""
    deeds = [each for each in references if _DEED.match(each.href) and each.text][:_MOST_NOTICES]
    found: dict[str, None] = {}
    for line, is_main in zip(lines, main, strict=True):
        if len(line) <= _LONGEST_LINE and any(hint in line for hint in hints) and len(found) < _MOST_NOTICES:
            found |= dict.fromkeys(_licences_in(line, is_main, deeds))
    return ", ".join(found)


def _licences_in(line: str, is_main: bool, deeds: Sequence[Reference]) -> Iterator[str]:
    """A picture's credit, and an article about licences, name licences that are not the page's."""
    for name in _NAME.finditer(line):
        lead = line[: name.start()].rpartition(";")[2]
        in_footer = not is_main and _COPYRIGHT.search(line) and not (_CREDIT.search(line) or _RESERVED.search(line))
        if in_footer or (_ABOUT_THE_PAGE.search(lead) and not _CREDIT.search(lead)):
            yield next((deed.href for deed in deeds if name[0] in " ".join(deed.text.split())), name[0])
