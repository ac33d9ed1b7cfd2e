"""The work behind the first three item pipelines. It runs in worker processes."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from classifiers.documents import Document, Guess, Terms
from pipelines.db.connecting import connect
from pipelines.db.models import load_model
from pipelines.net.opt_outs import Pairs, wishes_of
from pipelines.net.sites import site_of
from pipelines.options import Options
from pipelines.signatures.signed import Signed
from pipelines.text.content import Content, Quality, Vector
from pipelines.text.extract import extract
from pipelines.text.tokenizer import Tokenizer
from pipelines.text.weights import tag_weights
from pipelines.workers.process import restart_clock

if TYPE_CHECKING:
    from classifiers.model import Model


class Step(IntEnum):
    STRIP = 1
    TOKENIZE = 2
    CLASSIFY = 3


class Screening(NamedTuple):
    """What a LabelledPage has to tell good pages from others, and to be found by."""

    junk: str = ""
    sketch: bytes = b""
    quality: Quality = Quality()
    signed: Signed = Signed()


_UNSCREENED = Screening()


@dataclass(frozen=True, slots=True)
class Findings:
    """As much as is known of a page. It crosses to and from workers as MessagePack, which is quicker than pickle."""

    content: Content | None = None
    vector: Vector | None = None
    predicted: tuple[Guess, ...] = ()
    model: str = ""
    opt_out: str = ""
    screening: Screening = _UNSCREENED


class Task(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One page, as it is sent to a worker. Its body goes apart, so as not to be copied."""

    url: str
    content_type: str
    headers: tuple[tuple[str, str], ...]
    known: Findings


def analyse(options: bytes, tasks: bytes, bodies: list[bytes], last: Step, model: str) -> bytes:
    """Take each page from what is known of it through step `last`."""
    analyser, pages = analyser_for(options), msgspec.msgpack.decode(tasks, type=list[Task])
    # One step for all the pages and then the next: the processor's caches make that a sixth quicker.
    found = [_stripped(analyser, page, body) for page, body in zip(pages, bodies, strict=True)]
    if last >= Step.TOKENIZE:
        found = [_tokenized(analyser, each) for each in found]
    if last == Step.CLASSIFY:
        # In the last step, so that it is of the text that a user's pipelines have left.
        found = [_screened(each, page.url) for page, each in zip(pages, found, strict=True)]
    if last == Step.CLASSIFY and model and (loaded := _model(analyser.options.store, model)):
        documents = {
            number: document_of(page.url, each.content, each.vector)
            for number, (page, each) in enumerate(zip(pages, found, strict=True))
            if each.content and each.vector
        }
        for number, guesses in zip(documents, loaded.predict(list(documents.values())), strict=True):
            found[number] = replace(found[number], predicted=tuple(guesses), model=model)
    return msgspec.msgpack.encode(found)


def document_of(url: str, content: Content, vector: Vector) -> Document:
    """A page with no link context."""
    terms = Terms(vector.terms, vector.weights, vector.counts)
    return Document(url, site_of(url), content.title, content.text, terms, language=content.language)


def _stripped(analyser: "Analyser", page: Task, body: bytes) -> Findings:
    restart_clock()
    if page.known.content:
        return page.known
    content, opt_out = analyser.strip(body, page.url, page.content_type, page.headers)
    return Findings(content, opt_out=opt_out)


def _tokenized(analyser: "Analyser", known: Findings) -> Findings:
    restart_clock()
    if known.opt_out or known.vector or not known.content:
        return known
    return Findings(known.content, analyser.tokenizer.vector(known.content.spans))


def _screened(known: Findings, url: str) -> Findings:
    restart_clock()
    if known.opt_out or not known.content:
        return known
    return Findings(known.content, known.vector, screening=screen(known.content, url))


def screen(content: Content, url: str) -> Screening:
    # Only workers need to pay for the patterns and NumPy.
    from pipelines.junk.detection import junk_reason
    from pipelines.junk.sketches import sketch_of
    from pipelines.signatures.bloom import signed
    from pipelines.text.quality import quality_of

    text, whole = content.main_text, content.text
    quality = quality_of(text, content.language, content.link_share)
    return Screening(junk_reason(content.title, whole, url), sketch_of(text), quality, signed(content.title, whole))


class Analyser:
    """Extracts and tokenizes pages with one set of options."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.weights = tag_weights(options.tag_weights)
        self.tokenizer = Tokenizer(options.analyzer, options.user_dictionary or None, options.stop_words or None)

    def strip(self, body: bytes, url: str, content_type: str, headers: Pairs) -> tuple[Content, str]:
        """The content, and the rule by which the page opts out, if it does."""
        content = extract(body, url, content_type, self.weights, self.options.max_links)
        wishes = wishes_of(headers, content.meta, url)
        if wishes.no_follow:
            content = replace(content, links=tuple(replace(link, nofollow=True) for link in content.links))
        return content, wishes.opt_out


@lru_cache(maxsize=1)
def analyser_for(options: bytes) -> Analyser:
    return Analyser(msgspec.msgpack.decode(options, type=Options))


@lru_cache(maxsize=1)
def _model(location: str, _announced: str) -> "Model | None":
    from classifiers.model import Model

    with connect(location) as store:
        saved = load_model(store, "model")
    return Model.from_bytes(saved[1][0]) if saved else None
