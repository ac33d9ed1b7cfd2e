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
    r"|\bopen.access article\b|\b(?:text|content|contributions|documentation|article)s? (?:is |are )?\w+ under\b",
    re.I,
)
_ABOUT_IN_JAPANESE = re.compile(
    r"(?:この|本|当) ?(?:作品|記事|ページ|サイト|ウェブサイト|ホームページ|文書)|(?:テキスト|コンテンツ)は"
)
_GRANT_IN_JAPANESE = re.compile(r"の(?:下|もと)|に(?:基づ|従|準拠)|(?:で|により)(?:提供|公開|配布|利用)|[がを]適用")
_DENIAL = re.compile(r"\b(?:not|never|no longer)\b(?! otherwise)", re.I)
RESTRICTION = re.compile(r"comm?er[cz]ial|kommerziell|modifica|deriva|bearbeitung|非営利|改変禁止", re.I)
"""Words for NC and ND, in languages whose names for them are not otherwise read."""
_REST_OF_NAME = re.compile(r"(?:[^.;。]|\.\d){0,80}")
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


def is_credit(href: str, lines: Sequence[str], references: Sequence[Reference]) -> bool:
    """Whether a link to a licence is only in lines such as a photo's caption."""
    texts = [" ".join(each.text.split()) for each in references if each.href == href][:_MOST_NOTICES]
    around = [line for text in texts for line in lines if text in line] if all(texts) else []
    return bool(around) and all(_CREDIT.search(line) and not _ABOUT_THE_PAGE.search(line) for line in around)


def _licences_in(line: str, is_main: bool, deeds: Sequence[Reference]) -> Iterator[str]:
    """A picture's credit, and an article about licences, name licences that are not the page's."""
    for name in _NAME.finditer(line):
        lead, rest = line[: name.start()].rpartition(";")[2], _REST_OF_NAME.findall(line, name.end())[0]
        in_footer = not is_main and _COPYRIGHT.search(line) and not (_CREDIT.search(line) or _RESERVED.search(line))
        grants = _ABOUT_THE_PAGE.search(lead) or (_ABOUT_IN_JAPANESE.search(lead) and _GRANT_IN_JAPANESE.search(rest))
        if (in_footer or (grants and not _CREDIT.search(lead))) and not _DENIAL.search(lead.rpartition(". ")[2]):
            whole = name[0] + rest if RESTRICTION.search(rest) else name[0]
            yield next((deed.href for deed in deeds if name[0] in " ".join(deed.text.split())), whole)
