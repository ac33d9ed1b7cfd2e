"""A reason to skip a URL is any string. The few that later steps act on also carry a code."""

from typing import Self

from pipelines.db.tables import Code


class Refusal(str):
    code: Code

    def __new__(cls, reason: str, code: Code) -> Self:
        refusal = super().__new__(cls, reason)
        refusal.code = code
        return refusal


def code_of(refusal: str) -> Code:
    return refusal.code if isinstance(refusal, Refusal) else Code.NONE
