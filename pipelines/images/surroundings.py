"""The part of a page's text that belongs with an image."""

import re

from pipelines.text.content import Image

_LONG_PAGE, _BEFORE, _AFTER, _SHORTEST_SECTION = 3000, 300, 500, 40
_DATED_LINE = re.compile(
    r"^(?:\d{4} ?[-/.年] ?\d\d? ?[-/.月] ?\d\d?|\d\d?月\d\d?日|(?:\w+day, )?(?:\d\d? )?"
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? (?:\d\d?, )?\d{4})",
    re.M,
)


def caption_of(text: str, image: Image) -> str:
    return text[slice(*image.caption)].strip() if image.caption else ""


class Surroundings:
    def __init__(self, text: str) -> None:
        self._text = text
        self._entries = [match.start() for match in _DATED_LINE.finditer(text, 0, 100_000)]

    def of(self, image: Image) -> str:
        """Empty where the whole page is to speak for the image: it is short, and no blog."""
        is_blog = len(self._entries) > 1
        if image.at < 0 or not (is_blog or len(self._text) > _LONG_PAGE):
            return ""
        start, end = max(image.at - _BEFORE, 0), image.at + _AFTER
        if image.section and image.section[1] - image.section[0] >= _SHORTEST_SECTION:
            start, end = max(start, image.section[0]), min(end, image.section[1])
        for entry in self._entries if is_blog else ():
            if entry <= image.at:
                start = max(start, entry)
            else:
                end = min(end, entry)
        return self._text[start:end]
