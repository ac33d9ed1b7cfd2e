"""How a response's body is compressed in the store."""

import zlib

from classifiers.zstandard import compress, zstd

_ZSTD_FRAME = b"\x28\xb5\x2f\xfd"
_LEVEL = 2


def pack(body: bytes) -> bytes:
    return compress(body, _LEVEL)


def unpack(packed: bytes) -> bytes:
    """Bodies that were stored in format 1 stay in zlib, whose streams cannot start as a Zstandard frame does."""
    return zstd.decompress(packed) if packed.startswith(_ZSTD_FRAME) else zlib.decompress(packed)
