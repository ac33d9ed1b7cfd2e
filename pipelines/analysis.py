"""The work behind the first three item pipelines. It runs in worker processes."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec

from classifiers.documents import Document, Guess, Terms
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


def analyse(options: bytes, url: str, content_type: str, body: bytes, known: bytes, last: Step, model: str) -> bytes:
    """Take a page from what is `known` through step `last`."""
    analyser, findings = _analyser(options), msgspec.msgpack.decode(known, type=Findings)
    content = findings.content or analyser.strip(body, url, content_type)
    vector = findings.vector or (analyser.tokenizer.vector(content.spans) if last >= Step.TOKENIZE else None)
    predicted: tuple[Guess, ...] = ()
    if vector and model and last == Step.CLASSIFY:
        document = Document(url, site_of(url), content.title, content.text, Terms(vector.terms, vector.weights))
        predicted = tuple(_model(analyser.options.store, model).predict([document])[0])
    return msgspec.msgpack.encode(Findings(content, vector, predicted, model))


class Analyser:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.weights = tag_weights(options.tag_weights)
        self.tokenizer = Tokenizer(options.analyzer, options.user_dictionary or None, options.stop_words or None)

    def strip(self, body: bytes, url: str, content_type: str) -> Content:
        return extract(body, url, content_type, self.weights, self.options.max_links)


@lru_cache(maxsize=1)
def _analyser(options: bytes) -> Analyser:
    return Analyser(msgspec.msgpack.decode(options, type=Options))


@lru_cache(maxsize=1)
def _model(location: str, _announced: str) -> "Model":
    from classifiers.model import Model

    with open_store(location) as store:
        saved = load_model(store, "model")
    assert saved, "a model is announced only once it is saved"
    return Model.from_bytes(saved[1][0])
