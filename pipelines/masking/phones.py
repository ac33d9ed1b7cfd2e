"""Phone numbers: by their shape where that is telling, and otherwise by the words around them."""

import re
from collections.abc import Iterator

from pipelines.masking import phone_shapes as shapes
from pipelines.masking.view import HIDDEN, before
from pipelines.text.content import Range

_FIGURES = re.compile(r"[0-9][-ー0-9 ./・()]{4,}[0-9A-Z]|[0-9]00[-)] ?[A-Z]")
_START = re.compile(r"\((?= ?[+0-9])|\+(?= ?\(?[0-9])|(?<![0-9])[0-9]")

_CUE = re.compile(
    r"(?:(?<![a-z])(?:tel|tele?fon[eo]?|tél|(?:tele|cell|free)?phones?|(?-i:ph|Ph|PH)|(?:tele)?fax|facsimile"
    r"|hotline|helpline|whatsapp|wa\.me|toll[- ]free|dial|call(?:ing)?(?: us| me)?"
    r"(?: toll[- ]free| free| now| today)?(?: at| on)?"
    r"|(?:mobile|mob|cell|voice)(?= ?[.:=]| no| num)|[tfpm](?= ?:))(?:[ _]?(?:number|no|#)s?)?(?: is)?"
    r"|電話|でんわ|携帯|ファックス|ファクス|ファクシミリ|ダイヤル|直通|連絡先|問い?合わ?せ先?|[℡☎☏✆📞📠])"
    r"(?:番号)?(?: ?\([^()\n]{1,10}\))?[はも]?[^\w\0$¥£€〒,;、。]{0,5}\Z",
    re.I,
)
_CUE_AFTER = re.compile(r" ?\((?:tel|phone|fax|voice|代表?|直通)\)| (?:tel|phone|fax|voice)$", re.I | re.M)
_OTHER_CUE = re.compile(
    r"(?:(?<![a-z])(?:isbn(?:-?1[03])?|issn|doi|sku|upc|ean|jan|asin|id|p/n|ref|version|ver|v|build"
    r"|(?:part|model|item|serial|order|invoice|account|patent|case|licen[cs]e|tracking|registration)"
    r"(?= ?[:#]| no| num))(?: ?(?:number|no))?|(?:型|品|注文|製品|商品|登録|口座|郵便|管理|会員)番号?)[ .:#|]{0,4}\Z"
    r"|[$¥£€〒] ?\Z",
    re.I,
)
_JOINED = re.compile(r"(?:[0-9][-ー.]|_|[A-Z0-9]-|(?<![A-Za-z])[A-Za-z]{1,2})\Z")
_IN_A_ROW = re.compile(r"[0-9] {1,2}\Z")
_ROW_GOES_ON = re.compile(r" {1,2}[0-9]")
_LISTED = re.compile(rf"{HIDDEN}(?: ?[/,、・] ?| or )\Z")
_URL = re.compile(r"://|www\.")
_URL_CHARACTERS = re.compile(r"[!-~]*")


def find_phones(text: str, *, url: bool = False) -> Iterator[Range]:
    done = 0
    for figures in _FIGURES.finditer(text):
        for opening in _START.finditer(text, max(figures.start() - 4, done), figures.end() - 3):
            if (start := opening.start()) >= done and (end := _end_of_number(text, start, done, url)):
                # A bracket around the whole number stays.
                if text[start] == "(" and text.count("(", start, end) > text.count(")", start, end):
                    start += 1 + text.startswith(" ", start + 1)
                yield start, (done := end)


def _end_of_number(text: str, start: int, done: int, url: bool) -> int:
    """0 where none starts here."""
    shaped, groups = shapes.national(text, start), shapes.GROUPS.match(text, start)
    if not groups or not (shaped or sum(map(str.isdigit, groups[0])) >= 7):
        return 0
    lead, plus = before(text, start, 40, done), "+" in groups[0]
    in_a_row = _IN_A_ROW.search(lead[-3:])
    if in_a_row and not (shaped or plus):
        return 0
    cue = _CUE.search(lead)
    if plus:
        end = 0 if lead[-1:].isdigit() else shapes.international(groups) or (shapes.any_number(groups) if cue else 0)
    elif cue or _CUE_AFTER.match(text, groups.end()):
        end = shaped or shapes.any_number(groups)
    elif shaped:
        in_a_table = (in_a_row or _ROW_GOES_ON.match(text, shaped)) and text[start:shaped].replace(" ", "").isdigit()
        end = 0 if in_a_table and " " in text[start:shaped] else shaped
    else:
        end = (shapes.local(text, start) if _LISTED.search(lead) else 0) or shapes.without_plus(groups)
    if not end or (not cue and (_OTHER_CUE.search(lead) or (text[start].isdigit() and _JOINED.search(lead[-3:])))):
        return 0
    if url or _is_in_url(text, start):
        return end if _is_meant_in_url(text[start:end], lead, bool(cue)) else 0
    return end


def _is_in_url(text: str, place: int) -> bool:
    backwards = _URL_CHARACTERS.match(before(text, place, 200)[::-1])
    return bool(backwards and _URL.search(backwards[0][::-1]))


def _is_meant_in_url(written: str, lead: str, cued: bool) -> bool:
    """URLs are full of ids, so a number needs a parameter's name, or must be set out as one that can be dialled."""
    if cued and lead.rstrip(" +").endswith(("=", ":", "wa.me/")):
        return True
    if not lead.endswith(("/", "=", ":", " ")) or written.isdigit():
        return False
    return "+" in written or shapes.is_valid(written, "JP") or shapes.is_valid(written, "US")
