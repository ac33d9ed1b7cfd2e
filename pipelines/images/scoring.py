"""One score for an image, from its page, the text around it and its alt text."""

from collections.abc import Iterator, Sequence
from math import log

from pipelines.db.tables import Page, PageTerms
from pipelines.images.bayes import share, weighted
from pipelines.images.people import crowd_factor, people_in
from pipelines.images.surroundings import Surroundings, caption_of
from pipelines.images.training import Subject
from pipelines.search.index import SearchIndex
from pipelines.search.upkeep import index_form
from pipelines.text.content import Image

ALT_WEIGHT = 0.5
_NEAR_WEIGHT, _MOST_WORDS, _MOST_ALT_WORDS = 0.7, 4, 4
_PRIOR_SLOPE, _EVEN_ODDS = 4, 0.2
_BYTES_IN_ALL, _BYTES_A_PAGE, _MOST_ALT = 400_000, 16_000, 300


class Scorer:
    """Tokenizing is the slow part, so it has a budget; after that an image gets the score of its page."""

    def __init__(self, index: SearchIndex, subject: Subject, alt_weight: float) -> None:
        self._index, self._alt_weight = index, alt_weight
        self._model, self._closeness = subject
        self._known: dict[tuple[str, int], list[float]] = {}
        self._spent = 0
        self.unread = 0
        """How many images' surroundings were passed over."""

    def scores(self, page: Page, terms: PageTerms, images: Sequence[Image]) -> Iterator[float]:
        whole, around = self._model.scores(terms.terms, _MOST_WORDS), Surroundings(page.text)
        prior = _PRIOR_SLOPE * (self._closeness[page.key] - _EVEN_ODDS) + log(crowd_factor(people_in(page.text)))
        budget = min(self._spent + _BYTES_A_PAGE, _BYTES_IN_ALL)
        for image in images:
            parts = [(1.0, whole)]
            if near := around.of(image):
                if self._spent < budget:
                    parts = [(1 - _NEAR_WEIGHT, whole), (_NEAR_WEIGHT, self._read(near, _MOST_WORDS))]
                else:
                    self.unread += 1
            if label := f"{image.alt[:_MOST_ALT]}\n{caption_of(page.text, image)}".strip():
                parts.append((self._alt_weight, self._read(label, _MOST_ALT_WORDS)))
            scores = weighted(*parts)
            scores[0] += prior
            yield share(scores)

    def _read(self, text: str, most_words: int) -> list[float]:
        if (text, most_words) not in self._known:
            # Japanese takes about three times as long as English, and as many bytes.
            self._spent += len(text.encode(errors="replace"))
            words = map(index_form, self._index.analyser.tokenizer.terms(text))
            self._known[text, most_words] = self._model.scores(dict.fromkeys(words), most_words)
        return self._known[text, most_words]
