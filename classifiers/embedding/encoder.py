"""Texts to unit vectors. A process loads each sentence model once, and remembers what it has embedded."""

import hashlib
import logging
import os
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache

from classifiers.arrays import Floats
from classifiers.errors import ShiwakeError

# Enough for every fold of a large training set, and a bound on the memory of a long crawl.
REMEMBERED_TEXTS = 200_000
CHATTY_LOGGERS = (
    "sentence_transformers",
    "transformers",
    "huggingface_hub",
    "httpx",
    "httpx2",
    "httpcore",
    "httpcore2",
    "filelock",
)


class Encoder:
    """A sentence model with a cache of the texts that it has embedded."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self._vectors: LRUCache[bytes, Floats] = LRUCache(REMEMBERED_TEXTS)
        self._lock = Lock()

    def embed(self, texts: Sequence[str]) -> Floats:
        """A row for each text, of which there must be at least one."""
        # The tokenizer refuses a lone surrogate.
        encoded = [text.encode(errors="replace") for text in texts]
        keys = [hashlib.blake2b(text, digest_size=16).digest() for text in encoded]
        with self._lock:
            # Not read back from the cache, which may be smaller than this call.
            rows = {key: self._vectors[key] for key in keys if key in self._vectors}
            if new := {key: text.decode() for key, text in zip(keys, encoded, strict=True) if key not in rows}:
                vectors = self._model.encode(list(new.values()), normalize_embeddings=True, show_progress_bar=False)
                for key, row in zip(new, vectors, strict=True):
                    rows[key] = self._vectors[key] = row.astype(np.float32)
        return np.array([rows[key] for key in keys])


def locate(model: str) -> str:
    """A folder's absolute path, so that a saved classifier works from anywhere; a name as it is."""
    folder = Path(model).expanduser()
    return str(folder.resolve()) if folder.is_dir() else model


@cache
def load_encoder(model: str) -> Encoder:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Encoder(_load(model))
    # The library passes on whatever its file readers and its HTTP client raise.
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "sentence_transformers":
            raise ShiwakeError(
                "The embedding classifier needs sentence-transformers. "
                "Install shiwake with its extra, shiwake[embedding]; in a checkout, run `uv sync --extra embedding`."
            ) from error
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise ShiwakeError(
            f"The sentence model {model!r} cannot be loaded: {reason}. "
            "Check the option `model`, and that the extra shiwake[embedding] is fully installed."
        ) from error


def _load(model: str) -> Any:
    # The hub's client otherwise goes online for its usage reports, even to load a model that is on disk.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    for name in CHATTY_LOGGERS:
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        # Otherwise every start asks the hub about each file, though it has them all.
        return SentenceTransformer(model, trust_remote_code=False, local_files_only=True)
    except OSError:
        if Path(model).is_absolute():
            raise
        return SentenceTransformer(model, trust_remote_code=False)
