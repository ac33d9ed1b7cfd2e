"""Which part of a long list a request asks for."""

import math
from dataclasses import dataclass
from typing import Self

from flask import request


@dataclass(frozen=True)
class Paging:
    number: int
    last: int
    size: int

    @classmethod
    def of(cls, total: int, size: int) -> Self:
        """A number out of range means the nearest page, since a list shrinks as its pages are corrected."""
        last = max(1, math.ceil(total / size))
        return cls(min(max(request.args.get("page", 1, type=int), 1), last), last, size)

    @property
    def rows(self) -> slice:
        return slice((self.number - 1) * self.size, self.number * self.size)
