"""How many times a word counts inside each tag: Katayama's table 5.2, with headings, meta and alt text."""

from collections.abc import Mapping
from difflib import get_close_matches
from types import MappingProxyType

from classifiers.errors import ShiwakeError

MAX_WEIGHT = 1000

DEFAULT_TAG_WEIGHTS: Mapping[str, float] = MappingProxyType(
    {
        **dict.fromkeys(["title", "strong", "font_largest", "h1"], 4.0),
        **dict.fromkeys(["center", "blink", "b", "i", "s", "tt", "u", "big", "em", "dt"], 3.0),
        **dict.fromkeys(["font_color", "font_larger", "h2", "meta_description", "meta_keywords"], 3.0),
        **dict.fromkeys(["note", "li", "font_large", "h3", "h4", "h5", "h6", "alt"], 2.0),
    }
)


def tag_weights(overrides: Mapping[str, float]) -> dict[str, float]:
    """The defaults with `overrides` laid over them."""
    weights = dict(DEFAULT_TAG_WEIGHTS)
    for given, value in overrides.items():
        name = given.strip().lower()
        if name not in weights:
            close = get_close_matches(name, weights, n=1)
            cure = f"Did you mean {close[0]!r}?" if close else f"The names are {', '.join(sorted(weights))}."
            raise ShiwakeError(f"There is no tag weight called {given!r}. {cure}")
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= MAX_WEIGHT:
            raise ShiwakeError(f"The weight of {given!r} must be a number from 0 to {MAX_WEIGHT}, not {value!r}.")
        weights[name] = float(value)
    return weights
