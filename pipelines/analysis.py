"""The work behind the first three item pipelines. It runs in worker processes."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec

from classifiers.documents import Document, Guess, Terms
from pipelines.opt_outs import Pairs, wishes_of
from pipelines.options import Options
from pipelines.sites import site_of
from pipelines.stores.models import load_model
from pipelines.stores.opening import open_store
from pipelines.text.content import Content, Vector
from pipelines.text.extract import extract
from pipelines.text.tokenizer import Tokenizer
from pipelines.text.weights import tag_weights

if TYPE_CHECKING:
    from classifiers.model import Model


class Step(IntEnum):
    STRIP = 1
    TOKENIZE = 2
    CLASSIFY = 3


@dataclass(frozen=True, slots=True)
class Findings:
    """As much as is known of a page. It crosses to and from workers as MessagePack, which is quicker than pickle."""

    content: Content | None = None
    vector: Vector | None = None
    predicted: tuple[Guess, ...] = ()
    model: str = ""
    opt_out: str = ""
    junk: str = ""
    sketch: bytes = b""


def analyse(
    options: bytes, url: str, content_type: str, body: bytes, headers: Pairs, known: bytes, last: Step, model: str
) -> bytes:
    """Take a page from what is `known` through step `last`."""
    analyser, findings = analyser_for(options), msgspec.msgpack.decode(known, type=Findings)
    content, opt_out = (findings.content, "") if findings.content else analyser.strip(body, url, content_type, headers)
    if opt_out:
        return msgspec.msgpack.encode(Findings(Content("", "", (), content.links), opt_out=opt_out))
    vector = findings.vector or (analyser.tokenizer.vector(content.spans) if last >= Step.TOKENIZE else None)
    predicted: tuple[Guess, ...] = ()
    if vector and model and last == Step.CLASSIFY:
        document = Document(url, site_of(url), content.title, content.text, Terms(vector.terms, vector.weights))
        if loaded := _model(analyser.options.store, model):
            predicted = tuple(loaded.predict([document])[0])
    # In the last step, so that it is of the text that a user's pipelines have left.
    junk, sketch = screen(content, url) if last == Step.CLASSIFY else ("", b"")
    return msgspec.msgpack.encode(Findings(content, vector, predicted, model, junk=junk, sketch=sketch))


def screen(content: Content, url: str) -> tuple[str, bytes]:
    """Why the page is junk, if it is, and its sketch."""
    # Only workers need to pay for the patterns and NumPy.
    from pipelines.junk.detection import junk_reason
    from pipelines.junk.sketches import sketch_of

    text = content.text
    return junk_reason(content.title, text, url), sketch_of(text)


class Analyser:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.weights = tag_weights(options.tag_weights)
        self.tokenizer = Tokenizer(options.analyzer, options.user_dictionary or None, options.stop_words or None)

    def strip(self, body: bytes, url: str, content_type: str, headers: Pairs) -> tuple[Content, str]:
        """The content, and the rule by which the page opts out, if it does."""
        content = extract(body, url, content_type, self.weights, self.options.max_links)
        wishes = wishes_of(headers, content.meta)
        if wishes.no_follow:
            content = replace(content, links=tuple(replace(link, nofollow=True) for link in content.links))
        return content, wishes.opt_out


@lru_cache(maxsize=1)
def analyser_for(options: bytes) -> Analyser:
    return Analyser(msgspec.msgpack.decode(options, type=Options))


@lru_cache(maxsize=1)
def _model(location: str, _announced: str) -> "Model | None":
    from classifiers.model import Model

    with open_store(location) as store:
        saved = load_model(store, "model")
    return Model.from_bytes(saved[1][0]) if saved else None
