"""An order that favours nothing, and is the same on every run."""

import zlib


def lot(name: str) -> tuple[int, str]:
    return zlib.crc32(name.encode(errors="replace")), name
