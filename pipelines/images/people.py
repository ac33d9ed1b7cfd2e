"""Marking down a page that names many people: its picture may be of any of them."""

import re

_FREE, _READ_CHARACTERS = 5, 6000
_GIVEN = """
    Alan Albert Alice Andrew Ann Anna Anne Anthony Barbara Benjamin Bill Bob Brian Carol Catherine Charles Chris
    Daniel David Donald Edward Elizabeth Emily Emma Eric Frank Gary George Helen Henry Isaac Jack James Jane Jennifer
    Jim John Joseph Karen Kevin Laura Linda Lisa Louis Margaret Maria Marie Mark Mary Matthew Michael Mike Nancy
    Patricia Paul Peter Richard Robert Samuel Sarah Scott Stephen Steve Steven Susan Thomas Tom Walter William
    """
_FAMILY = """
    佐藤 鈴木 高橋 田中 伊藤 渡辺 山本 中村 小林 加藤 吉田 山田 佐々木 松本 井上 木村 斎藤 山崎 池田 橋本 阿部 山下
    中島 石井 小川 前田 岡田 長谷川 藤田 後藤 近藤 村上 遠藤 青木 坂本 福田 太田 西村 藤井 藤原 三浦 松田 中川 小野
    """
_LEADS = frozenset([*_GIVEN.split(), "Mr", "Mrs", "Ms", "Dr", "Prof", "Sir"])
_ENGLISH = re.compile(r"([A-Z][a-z]{1,15}+)\.? (?=([A-Z]\. )?([A-Z][a-z]{1,20}))")
_JAPANESE = re.compile(
    rf"(?:{'|'.join(_FAMILY.split())}) ?[一-龥]{{1,2}}"
    r"|[一-龥々ァ-ヶー]{2,8}(?=さん|氏(?!名)|選手|監督|教授|先生|議員)"
)
# 患者さん, 本屋さん and 大学教授 name nobody.
_ROLE = re.compile("(?:[者師屋員客手長様皆]|代表|大学|国会|映画|名誉|担当|プロ|チーム)$")
_NOT_NAMES = frozenset({"The", "This", "That", "These", "It", "In", "We", "If", "For"})
_TITLE = re.compile("(氏|選手?|監督?|教授?|先生?|議員?)$")


def people_in(text: str) -> int:
    """Distinct names, known by a title, an initial or a common name. It is a rough count, and a quick one."""
    text = text[:_READ_CHARACTERS]
    names = {family for first, initial, family in _ENGLISH.findall(text) if initial or first in _LEADS}
    names -= _LEADS | _NOT_NAMES
    if not text.isascii():
        names.update(_TITLE.sub("", name) for name in _JAPANESE.findall(text) if not _ROLE.search(name))
    return len(names)


def crowd_factor(people: int) -> float:
    """What the keyword's prior odds are multiplied by."""
    return _FREE / max(people, _FREE)
