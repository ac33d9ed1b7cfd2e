"""Errors, notes and reasons that were written for the terminal, as a screen shows them."""

import re

from crawler.web.addresses import readable

_CLAUSE = re.compile(r"(?=; |, or |\. [A-Z])")
_FLAG = re.compile(r"(?<![^\s`(])(?:--[a-z]|-[as] \w+=)")
_LEADING_FLAG = re.compile(r"^--([a-z-]+)")
_ADDRESS = re.compile(r"https?://\S+")


def message(text: str) -> str:
    """Without the clauses that advise a flag, and with readable addresses. The first clause is the cause, and stays."""
    cause, *advice = _CLAUSE.split(text)
    kept = cause + "".join(clause for clause in advice if not _FLAG.search(clause))
    if text.endswith(".") and not kept.endswith("."):
        kept += "."
    return _ADDRESS.sub(lambda address: readable(address[0]), kept)


def with_parameters(text: str) -> str:
    """For the API, whose parameters are named as the flags are."""
    return _LEADING_FLAG.sub(lambda flag: flag[1].replace("-", "_"), text)
