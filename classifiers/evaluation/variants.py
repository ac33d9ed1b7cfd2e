"""One row of an evaluation: a classifier, its options, and what is switched off."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import msgspec

from classifiers.errors import ShiwakeError
from classifiers.policy import Policy
from classifiers.registry import find_classifier, read_options

SWITCHES = ("tags", "links")


@dataclass(frozen=True, slots=True)
class Variant:
    classifier: str = "linear"
    options: Mapping[str, object] = field(default_factory=dict)
    without: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """`NAME` or `NAME:{"option": 1}`. The brace divides them, as a dotted path may have a colon too."""
        name, brace, rest = text.partition("{")
        try:
            options = msgspec.json.decode(brace + rest) if brace else {}
        except msgspec.DecodeError as error:
            raise ShiwakeError(f'Cannot read {text!r}: {error}. Write NAME:{{"option": 1}}.') from None
        return cls(name.strip().removesuffix(":"), options)

    @property
    def name(self) -> str:
        options = f":{json.dumps(dict(self.options), ensure_ascii=False, default=str)}" if self.options else ""
        return self.classifier + options + (f" without {' and '.join(self.without)}" if self.without else "")

    def check(self) -> None:
        read_options(find_classifier(self.classifier), self.options)
        for switch in self.without:
            if switch not in SWITCHES:
                raise ShiwakeError(f"Only {' and '.join(SWITCHES)} can be switched off, not {switch!r}.")

    def adjust(self, policy: Policy) -> Policy:
        if "links" in self.without:
            return msgspec.structs.replace(policy, linked_weight=0.0, further_weight=0.0)
        return policy
