"""A model as one file: a signature line, a line of JSON that describes it, the classifier's bytes, and a SHA-256.

Changing what it holds needs a new FORMAT_VERSION.
"""

import hashlib
import re
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from classifiers.documents import CategoryPath
from classifiers.errors import ShiwakeError
from pipelines.formats.incoming import open_input
from pipelines.formats.output import open_output

FORMAT_VERSION = 1
MOST_BYTES = 2**30

_SIGNATURE = re.compile(rb"shiwake model file (\d{1,9})\r?\n")
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class Card(msgspec.Struct, frozen=True):
    classifier: str
    examples: Annotated[int, Meta(ge=0, le=10**12)]
    trained_at: Annotated[str, Meta(pattern=r"^[\dTZ:.+-]{1,40}\Z")]
    provisional: bool
    shiwake: str
    """The version that saved it."""


class Analysis(msgspec.Struct, frozen=True):
    """The settings that turn a page into terms. The word lists are the words themselves, never a file's name."""

    analyzer: Literal["mecab", "janome"]
    tag_weights: dict[str, float]
    user_dictionary: tuple[str, ...]
    stop_words: tuple[str, ...]


class Node(msgspec.Struct, frozen=True, omit_defaults=True):
    path: Annotated[CategoryPath, Meta(min_length=1)]
    description: str = ""
    keywords: tuple[str, ...] = ()
    other_names: tuple[str, ...] = ()


class Header(msgspec.Struct, frozen=True):
    card: Card
    analysis: Analysis
    tree: tuple[Node, ...]


def write_model_file(name: str, header: Header, model: bytes) -> None:
    body = b"shiwake model file %d\n%b\n%b" % (FORMAT_VERSION, msgspec.json.encode(header), model)
    if len(body) + _CHECKSUM_BYTES > MOST_BYTES:
        raise ShiwakeError(f"the model is larger than the {MOST_BYTES // 2**20:,} MiB that a model file may hold")
    with open_output(name) as file:
        file.write(body)
        file.write(hashlib.sha256(body).digest())


def read_model_file(name: str) -> tuple[Header, bytes]:
    with open_input(name) as file:
        data = bytearray(file.readline(64))
        if not (signature := _SIGNATURE.fullmatch(bytes(data))):
            raise ShiwakeError(f"{name} is not a shiwake model; `shiwake model save` writes one")
        if (version := int(signature[1])) > FORMAT_VERSION:
            raise ShiwakeError(
                f"{name} has format {version} and this shiwake reads up to {FORMAT_VERSION}; upgrade shiwake"
            )
        while more := file.read(2**20):
            data += more
            if len(data) > MOST_BYTES:
                raise ShiwakeError(f"{name} is larger than the {MOST_BYTES // 2**20:,} MiB that a model file may hold")
    body = memoryview(data)[:-_CHECKSUM_BYTES]
    if hashlib.sha256(body).digest() != data[-_CHECKSUM_BYTES:]:
        raise damaged(name, "it was cut short or changed")
    end = data.find(b"\n", signature.end(), len(body))
    try:
        return msgspec.json.decode(body[signature.end() : end], type=Header), bytes(body[end + 1 :])
    except (ValueError, RecursionError) as error:
        raise damaged(name, str(error)) from None


def damaged(name: str, reason: str) -> ShiwakeError:
    return ShiwakeError(f"{name} is damaged ({reason}); copy it again, or save the model anew")
