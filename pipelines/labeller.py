"""A store's model, ready to label text, files and stored pages, and to say why."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import msgspec
from msgspec.structs import replace

from classifiers.batch import Batch
from classifiers.documents import Document, Guess
from classifiers.errors import ShiwakeError
from classifiers.model import Model
from pipelines.analysis import Analyser, document_of
from pipelines.corpus.documents import digests_of, documents_of
from pipelines.corpus.offline_analysis import content_of
from pipelines.corpus.policies import policy_of
from pipelines.db.contract import Store
from pipelines.db.models import load_model
from pipelines.db.page_rows import text_digest
from pipelines.db.tables import Listing, Page, Prediction, Review
from pipelines.formats.incoming import IncomingPage
from pipelines.labels.verdict import Verdict as Verdict
from pipelines.options import Options
from pipelines.remembered import analysis_fingerprint, check_analysis, options_for
from pipelines.text.spelling import spelled
from pipelines.workers.parallel import batched

NOWHERE = "http://nowhere.invalid/"
_TERMS_SHOWN = 8
_BATCH = 200


def page_from_text(source: str, is_html: bool, title: str = "", url: str = NOWHERE) -> IncomingPage:
    headers = (("Content-Type", f"text/{'html' if is_html else 'plain'}; charset=utf-8"),)
    return IncomingPage("", url, headers, source.encode(errors="replace"), title)


class HeldOut(msgspec.Struct, frozen=True, array_like=True):
    """A training page's predictions by a model that did not see its site, and its `Digest` at the time."""

    guesses: list[Guess]
    digest: str
    site: str


class Labeller:
    """Classifies texts and stored pages with a store's current model."""

    def __init__(self, store: Store, options: Options | None = None) -> None:
        """Refuses a model that does not fit the store's vectors or the settings."""
        options = options or options_for(store, {})
        saved = load_model(store, "model", "held out")
        if not saved:
            raise ShiwakeError(f"{store.name} has no model yet; run `shiwake train`")
        check_analysis(store, options)
        self.card, (model, held_out) = saved
        self.model = Model.from_bytes(model)
        cure, policy = "run `shiwake train`", policy_of(options)
        if self.card.loaded:
            # Its URL rules came with it, and are in no file here.
            cure, policy = f"load it again, or {cure}", replace(policy, url_rules=self.model.policy.url_rules)
        if self.model.analysis != analysis_fingerprint(options):
            raise ShiwakeError(f"the model was trained with another tokenizer or other tag weights; {cure}")
        if (self.card.classifier, self.model.policy) != (options.classifier, policy):
            raise ShiwakeError(f"the model was trained with other settings or URL rules; {cure} with these")
        self.held_out = msgspec.msgpack.decode(held_out, type=dict[str, HeldOut])
        """For the pages that it trained on, by key."""
        self._analyser = Analyser(options)

    def classify(self, text: str = "", *, html: str = "", title: str = "", url: str = NOWHERE) -> list[Verdict]:
        return self.classify_page(page_from_text(html or text, bool(html), title, url))

    def classify_page(self, page: IncomingPage) -> list[Verdict]:
        return self.classify_pages([page])[0]

    def classify_pages(self, pages: Iterable[IncomingPage]) -> list[list[Verdict]]:
        """The verdicts on each page, in order. They are scored in batches."""
        verdicts: list[list[Verdict]] = []
        for documents in batched(map(self._document, pages), _BATCH):
            counted = self.model.read(documents)
            verdicts += map(self.explain, documents, self.model.predict(counted), counted.singly())
        return verdicts

    def _document(self, page: IncomingPage) -> Document:
        content, _ = content_of(page, self._analyser)
        return document_of(page.url, content, self._analyser.tokenizer.vector(content.spans))

    def classify_stored(self, store: Store, page: Page) -> list[Verdict]:
        (document,) = documents_of(store, [page])
        guesses, counted = self.held_out_for(page), self.model.read([document])
        return self.explain(document, self.model.predict(counted)[0] if guesses is None else guesses, counted)

    def predictions(self, store: Store, keys: Sequence[str]) -> list[Prediction]:
        card, digests = self.card, digests_of(store, self.held_out.keys() & keys)
        held = {key: found for key, digest in digests.items() if (found := self._held_out_if(key, digest)) is not None}
        rows = [Prediction(key, tuple(guesses), card.id, card.provisional) for key, guesses in held.items()]
        others = store.find(Page, {"key": [key for key in keys if key not in held]}, ("key",))
        listed = {key for (key,) in store.tally(Listing, {"page": keys}, ("page",))} | store.get(Review, keys).keys()
        for page, guesses in zip(others, self.model.predict(documents_of(store, others)), strict=True):
            # Listed or changed since the training: no model has been kept that did not see its site.
            is_late = page.key in self.held_out or (page.key in listed and page.site in self._seen_sites)
            rows.append(Prediction(page.key, tuple(guesses), card.id, card.provisional or is_late))
        return rows

    @cached_property
    def _seen_sites(self) -> set[str]:
        return {each.site for each in self.held_out.values()}

    def held_out_for(self, page: Page) -> list[Guess] | None:
        return self._held_out_if(page.key, text_digest(page.title, page.main_text))

    def _held_out_if(self, key: str, digest: str) -> list[Guess] | None:
        """For a page that it trained on, and that has not changed since."""
        held = self.held_out.get(key)
        return held.guesses if held and held.digest == digest else None

    def explain(self, document: Document, guesses: Sequence[Guess], counted: Batch | None = None) -> list[Verdict]:
        """`counted` is the document as the model has read it, if it has."""
        counted = counted or self.model.read([document])
        stems = [self._terms(counted, guess) for guess in guesses]
        spelling = spelled(chain(*stems), f"{document.title} {document.text}", self._analyser.tokenizer)
        return [
            Verdict(guess.path, round(guess.score, 4), tuple(spelling[term] for term in terms))
            for guess, terms in zip(guesses, stems, strict=True)
        ]

    def _terms(self, counted: Batch, guess: Guess) -> list[str]:
        if guess.path not in self.model.tree.node_numbers:
            return []
        return [term for term, _ in self.model.explain(counted, guess.path, _TERMS_SHOWN)]
