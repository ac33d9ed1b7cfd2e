"""Whether what a page gives as its licence is open, as the Open Definition means it."""

import re
import unicodedata
from urllib.parse import unquote

from pipelines.text.fields.licence_notices import RESTRICTION

_SOFTWARE = (
    r"mit(?: 0)?|isc|0bsd|(?:[23] clause |new |simplified |free)?bsd(?: [23] clause)?|apache(?: software)?|[al]?gpl"
    r"|mpl|epl|eupl|cddl|zlib|unlicense|artistic|wtfpl|ofl|bsl(?= 1 0)|psf|mozilla public|eclipse public"
    r"|(?:(?:affero|lesser|library) )?general public"
)
_CONTENT = (
    r"cc ?0|cc zero|cc pdm|cc pddc|pdm|public domain(?: mark| dedication)?|cc ?by(?: sa)?"
    r"|(?:cc )?attribution(?: share ?alike)?|g?fdl|free documentation|odbl|odc (?:by|odbl|pddl)|pddl|open database"
    r"|open data commons(?: attribution| open database| public domain dedication and)?|ogl|open government"
    r"|free art|pdl|etalab|licence ouverte|cdla (?:permissive|sharing)|dl de (?:by|zero)"
    r"|(?:cc )?表示(?: 継承)?|パブリック ?ドメイン|政府標準利用規約|公共データ利用規約"
)
_FILLER = (
    r"the|an?|gnu|cc|is|are|this|work|content|text|page|site|available|licen[cs]ed|released|under|in|terms|of|and|or"
    r"|licen[cs]e|public|only|later|version|v?\d+|international|unported|generic|universal|deed|legal ?code|igo|japan"
    r"|jp|us|uk|united states|canada|国際|日本|非移植|一般|全世界|ライセンス|第\d+|\d*版"
)
_OPEN_NAME = re.compile(rf"(?:{_SOFTWARE}|{_CONTENT})(?:v?\d+)?(?![a-z])")
_FILLER_WORD = re.compile(rf"(?:{_FILLER})(?![a-z])")
_CREATIVE_COMMONS = re.compile(r"creative ?commons|クリエイティブ ?コモンズ")
_UNMISTAKABLE = re.compile(
    r"(?<![a-z])(?:cc ?0|cc (?:licen[cs]e )?(?:by|attribution|表示)|gfdl|gnu free documentation|odbl"
    r"|open government licen[cs]e|政府標準利用規約|公共データ利用規約)(?![a-z])"
)
_CLOSED = re.compile(
    r"(?<![a-z])(?:nc|nd|no ?deriv\w*|all rights reserved|not|except|proprietary|commons clause)"
    r"(?![a-z])|無断|禁止|禁じ"
)

_URL = re.compile(
    r"(?:https?:)?//(?:www\.)?([^\s,<>\"()]+)|(?<![\w./@-])(?:www\.)?(creativecommons\.org/[^\s,<>\"()]+)"
)
_OPEN_URL = re.compile(
    r"(?:creativecommons\.org/(?:licenses/(?:by|by-sa|sa|publicdomain)|publicdomain/(?:zero|mark|certification))"
    r"|(?:gnu|fsf)\.org/(?:licenses|copyleft)/(?:old-licenses/)?(?:[al]?gpl|fdl|lesser)(?:-[\d.]+)?"
    r"|opendatacommons\.org/licenses/(?:odbl|by|pddl)|openstreetmap\.org/copyright"
    r"|nationalarchives\.gov\.uk/doc/open-government-licence|open\.canada\.ca/en/open-government-licence-canada"
    r"|digital\.go\.jp/resources/open_data/public_data_license_v[\d.]+|apache\.org/licenses/license-[\d.]+"
    r"|mozilla\.org/(?:[a-z-]+/)?mpl|unlicense\.org|(?:[\w-]+\.)?mit-license\.org|artlibre\.org/licence/lal"
    r"|rightsstatements\.org/(?:vocab|page)/noc-us)(?:$|[/?#.])"
)
_NAMED_IN_URL = re.compile(r"(?:spdx\.org|opensource\.org|choosealicense\.com|opendefinition\.org)/licenses?/([^/?#]+)")
_PATH = re.compile(r"/[\w-]+[/.][a-z]|\.[a-z]{2,}/")
_LONGEST = 2000


def is_open(license: str | None) -> bool:
    """`license` is a URL, an SPDX id or a name. Of several, all must be open, since each may cover a part."""
    text = unicodedata.normalize("NFKC", (license or "")[:_LONGEST]).lower()
    urls = [unquote(host_on or bare) for host_on, bare in _URL.findall(text)]
    words = _words(_URL.sub(" ", text))
    if _CLOSED.search(words) or RESTRICTION.search(words):
        return False
    if urls:
        return all(map(_is_open_url, urls))
    # An address that is not one of those may hold any words.
    return bool(_UNMISTAKABLE.search(words) and not _PATH.search(text)) or _is_open_name(words)


def _is_open_url(url: str) -> bool:
    if "/.." in url:
        return False
    if named := _NAMED_IN_URL.match(url):
        return is_open(re.sub(r"\.(?:html|php|json|txt)$", "", named[1]))
    return bool(_OPEN_URL.match(url))


def _is_open_name(words: str) -> bool:
    """Nothing but names of open licences, versions and the like, so that `MIT Press terms` is not one."""
    place, named = 0, False
    while place < len(words):
        name = _OPEN_NAME.match(words, place)
        if not (match := name or _FILLER_WORD.match(words, place)):
            return False
        named |= bool(name)
        place = match.end() + words.startswith(" ", match.end())
    return named


def _words(text: str) -> str:
    return _CREATIVE_COMMONS.sub(" cc ", " ".join(re.findall(r"[^\W_]+", text))).replace("  ", " ").strip()
