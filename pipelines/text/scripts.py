"""Writing systems, as ranges for use inside a regular expression's character class."""

HIRAGANA = "ぁ-ゖゝゞ"
KATAKANA = "ァ-ヺーヽヾ"
KANJI = "々〆\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
JAPANESE = HIRAGANA + KATAKANA + KANJI
HALF_WIDTH_KANA = "\uff66-\uff9f"
HANGUL = "\uac00-\ud7a3"
# Thai, Lao, Burmese and Khmer put no spaces between words.
UNSPACED = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
# Vowel signs and accents that belong to a word, though \w does not match them.
MARKS = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0900-\u0963\u0970-\u0dff"

_ASCII = bytes(range(128))


def beyond_ascii(text: str) -> str:
    """Only its other characters. In English, they are found and searched sooner than the whole is searched."""
    if text.isascii():
        return ""
    return text.encode(errors="surrogatepass").translate(None, _ASCII).decode(errors="surrogatepass")
