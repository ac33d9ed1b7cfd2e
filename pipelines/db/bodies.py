"""How a response's body is compressed in the store."""

import sys
import zlib

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_ZSTD_FRAME = b"\x28\xb5\x2f\xfd"
_LEVEL = 2


def pack(body: bytes) -> bytes:
    return zstd.compress(body, _LEVEL)


def unpack(packed: bytes) -> bytes:
    return zlib.decompress(packed) if is_of_format_1(packed) else zstd.decompress(packed)


def is_of_format_1(packed: bytes) -> bool:
    """Those stay in zlib, whose streams cannot start as a Zstandard frame does."""
    return not packed.startswith(_ZSTD_FRAME)
