"""A page's signature on its way from a worker to the store. It needs no NumPy, which only workers pay for."""

import zlib
from typing import NamedTuple


class Signed(NamedTuple):
    checksum: int = -1
    """Of the title and text that it was made from."""
    title: str = ""
    bits: bytes = b""


def checksum_of(title: str, text: str) -> int:
    return zlib.crc32(f"{title}\n{text}".encode(errors="surrogatepass"))
