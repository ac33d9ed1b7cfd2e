"""An export record with its personal data masked."""

from collections import Counter
from functools import cached_property
from typing import Any

from pipelines.analysis import Analyser
from pipelines.db.tables import Page, RawResponse
from pipelines.masking.text import PLACEHOLDERS, Kind, mask_text, mask_url
from pipelines.masking.vectors import masked_vector
from pipelines.options import Options
from pipelines.text.content import Vector

_TEXTS = ("title", "text", "headline", "description", "author")
_ADDRESSES = ("url", "canonical_url", "license")


class Masker:
    """`options` must be the store's, so that vectors are tokenized as they were when stored."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self.counts = Counter[Kind](dict.fromkeys(PLACEHOLDERS, 0))
        """How many of each kind have been replaced, in all fields but the vector."""

    def record(
        self, record: dict[str, Any], page: Page | None = None, response: RawResponse | None = None
    ) -> dict[str, Any]:
        """A masked copy. A record with a vector needs its page and response; any other, or a tombstone, does not."""
        masked = dict(record)
        for name in (*_TEXTS, *_ADDRESSES):
            if value := record.get(name):
                is_url = name in _ADDRESSES and value.startswith(("http://", "https://")) and " " not in value
                masked[name] = (mask_url if is_url or name == "url" else mask_text)(value, self.counts)
        if "labels" in record:
            masked["labels"] = [self._path(path) for path in record["labels"]]
        if "predicted" in record:
            masked["predicted"] = [guess | {"path": self._path(guess["path"])} for guess in record["predicted"]]
        if vector := record.get("vector"):
            if page is None:
                raise ValueError("a vector cannot be masked without its page")
            left = masked_vector(Vector(**vector), page, response, self._analyser)
            masked["vector"] = {"terms": left.terms, "counts": left.counts, "weights": left.weights}
        return masked

    def _path(self, path: list[str]) -> list[str]:
        return [mask_text(name, self.counts) for name in path]

    @cached_property
    def _analyser(self) -> Analyser:
        return Analyser(self._options)
