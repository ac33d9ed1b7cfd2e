"""The language of a text. A page's own lang attribute is too often a template's default to be asked."""

import re

from turbohtml.detect import LanguageDetection, detect_language, normalize

from classifiers.documents import UNDETERMINED as UNDETERMINED
from pipelines.text.scripts import HANGUL, HIRAGANA, KANJI, KATAKANA, beyond_ascii
from pipelines.text.stop_words import ENGLISH_FUNCTION_WORDS

_SAMPLE_PARTS, _PART_LENGTH = 3, 400
_KANA = re.compile(f"[{HIRAGANA}{KATAKANA}]+")
_KANJI = re.compile(f"[{KANJI}]+")
_HANGUL = re.compile(f"[{HANGUL}]+")
_WORD = re.compile(rf"[^\W\d_{HIRAGANA}{KATAKANA}{KANJI}]+")
_ASCII_WORD = re.compile("[a-z][a-z]*")
# Japanese runs on without kana only in lists of names; Chinese prose always does, with its own comma.
_CHINESE_PROSE = re.compile(f"[{KANJI}]{{4}}[,。][{KANJI}]{{4}}|[{KANJI}]的[{KANJI}]")
_ALSO_IN_OTHER_LANGUAGES = "a i all also am an as at be by do for had he her in is me no on over per so to under was"
_SURELY_ENGLISH = ENGLISH_FUNCTION_WORDS - set(_ALSO_IN_OTHER_LANGUAGES.split())
_LEAST_CONFIDENCE = 0.5
# Without this, English menus pass for French or Latin. French is hardly written without accents.
_OFTEN_UNACCENTED = LanguageDetection(allowed=frozenset(["eng", "deu", "ind", "ita", "nld", "spa", "tgl"]))

# The detector answers in ISO 639-3.
_CODES = """
    afr:af aka:ak amh:am ara:ar aze:az bel:be ben:bn bul:bg cat:ca ces:cs cmn:zh cym:cy dan:da deu:de ell:el
    eng:en epo:eo est:et fin:fi fra:fr guj:gu heb:he hin:hi hrv:hr hun:hu hye:hy ind:id ita:it jav:jv jpn:ja
    kan:kn kat:ka khm:km kor:ko lat:la lav:lv lit:lt mal:ml mar:mr mkd:mk mya:my nep:ne nld:nl nob:nb ori:or
    pan:pa pes:fa pol:pl por:pt ron:ro rus:ru sin:si slk:sk slv:sl sna:sn spa:es srp:sr swe:sv tam:ta tel:te
    tgl:tl tha:th tuk:tk tur:tr ukr:uk urd:ur uzb:uz vie:vi yid:yi zul:zu
    """
_TWO_LETTER = dict(pair.split(":") for pair in _CODES.split())


def language_of(text: str) -> str:
    """An ISO 639-1 code, or "und" where the text gives too little evidence."""
    sample = normalize("NFKC", excerpts(text))
    words = (_ASCII_WORD if sample.isascii() else _WORD).findall(sample.lower())
    if rest := beyond_ascii(sample):
        kana, kanji = "".join(_KANA.findall(rest)), "".join(_KANJI.findall(rest))
        # The detector counts letters, so that a few English menus would outvote Japanese prose.
        if len(kana) + len(kanji) > len(words) and len(kanji) >= len("".join(_HANGUL.findall(rest))):
            return "ja" if len(kana) * 20 > len(kanji) or not _is_chinese(sample, kanji) else "zh"
    return _language_of_words(words)


def excerpts(text: str) -> str:
    """Pieces from all over a long text, whose start is often a menu."""
    if len(text) <= _SAMPLE_PARTS * _PART_LENGTH:
        return text
    step = len(text) // _SAMPLE_PARTS
    return " ".join(text[part * step : part * step + _PART_LENGTH] for part in range(_SAMPLE_PARTS))


def _is_chinese(sample: str, kanji: str) -> bool:
    outside_japanese = kanji.encode("cp932", "replace").count(b"?")
    return outside_japanese * 20 > len(kanji) or (len(kanji) > 30 and bool(_CHINESE_PROSE.search(sample)))


def _language_of_words(words: list[str]) -> str:
    text = " ".join(words)
    # Letter trigrams alone take short English for French or Danish, one time in twelve.
    if words and sum(map(_SURELY_ENGLISH.__contains__, words)) * 20 >= len(words) and text.isascii():
        return "en"
    match = detect_language(text, _OFTEN_UNACCENTED if text.isascii() else None)
    if match.language is None or (match.confidence < _LEAST_CONFIDENCE and match.language != "eng"):
        return UNDETERMINED
    return _TWO_LETTER.get(match.language, match.language)
