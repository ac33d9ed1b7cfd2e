"""The compressions that files are written and read in, by their endings."""

import gzip
import io
import lzma
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import IO, Any, NamedTuple

from classifiers.zstandard import zstd

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)
"""What reading a compressed file may raise."""
_ZSTD_FRAME = b"\x28\xb5\x2f\xfd"
_WARC_DICTIONARY = b"\x5d\x2a\x4d\x18"
_MOST_DICTIONARY_BYTES = 2**24


class Compression(NamedTuple):
    magic: tuple[bytes, ...]
    reader: Callable[[io.BufferedReader], Any]
    writer: Callable[[IO[bytes]], Any]


def _zstd_reader(file: io.BufferedReader) -> zstd.ZstdFile:
    """A `.warc.zst` may start with a frame that holds the dictionary for the others, itself compressed or not."""
    if not file.peek(4).startswith(_WARC_DICTIONARY):
        return zstd.ZstdFile(file)
    words = file.read(min(int.from_bytes(file.read(8)[4:], "little"), _MOST_DICTIONARY_BYTES))
    if words.startswith(_ZSTD_FRAME):
        words = zstd.ZstdDecompressor().decompress(words, _MOST_DICTIONARY_BYTES)
    try:
        return zstd.ZstdFile(file, zstd_dict=zstd.ZstdDict(words))
    except ValueError:
        raise zstd.ZstdError("its zstd dictionary is damaged") from None


def _zstd_writer(file: IO[bytes]) -> zstd.ZstdFile:
    """Without a checksum, damage could be read back as text."""
    parameter = zstd.CompressionParameter
    options: dict[int, int] = {parameter.compression_level: 6, parameter.checksum_flag: 1}
    (stream := zstd.ZstdFile(file, "wb", options=options)).write(b"")  # So that no records still make a frame.
    return stream


COMPRESSIONS = {
    # With no name or time in the header, the same corpus gives the same bytes. The usual level, 6, takes over twice as
    # long for a file 4% smaller.
    "gz": Compression((b"\x1f\x8b",), gzip.open, lambda file: gzip.GzipFile("", "wb", 4, file, mtime=0)),
    # The default preset takes three times as long for a file an eighth smaller.
    "xz": Compression((b"\xfd7zXZ\0",), lzma.open, partial(lzma.LZMAFile, mode="wb", preset=2)),
    "zst": Compression((_ZSTD_FRAME, _WARC_DICTIONARY), _zstd_reader, _zstd_writer),
}


def split_compression(name: str) -> tuple[str, str]:
    """`a.jsonl.GZ` gives `a.jsonl` and `gz`. The compression is "" where the name has none."""
    rest, dot, ending = name.rpartition(".")
    return (rest, ending.lower()) if dot and ending.lower() in COMPRESSIONS else (name, "")


def compression_of(head: bytes) -> str:
    return next((ending for ending, each in COMPRESSIONS.items() if head.startswith(each.magic)), "")


def compressing(file: IO[bytes], compression: str) -> AbstractContextManager[IO[bytes]]:
    """Leaves the file open."""
    return COMPRESSIONS[compression].writer(file) if compression else nullcontext(file)


def decompressing(file: io.BufferedReader, compression: str) -> AbstractContextManager[IO[bytes]]:
    return COMPRESSIONS[compression].reader(file) if compression else nullcontext(file)
