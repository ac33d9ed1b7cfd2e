"""A cache for the words and names that pages have in common."""

from collections.abc import Callable, Sized
from typing import Generic, TypeVar

_Key = TypeVar("_Key", bound=Sized)
_Value = TypeVar("_Value")


class Memo(dict[_Key, _Value], Generic[_Key, _Value]):
    """A function's results. Unlike `lru_cache`, it keeps no order of use, so a known key costs only a look-up."""

    def __init__(self, function: Callable[[_Key], _Value], most: int, longest_key: int) -> None:
        self._function, self._most, self._longest_key = function, most, longest_key

    def __missing__(self, key: _Key) -> _Value:
        value = self._function(key)
        if len(key) <= self._longest_key:
            if len(self) >= self._most:
                self.clear()
            self[key] = value
        return value
