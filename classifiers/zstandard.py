"""Zstandard, which is in the standard library from Python 3.14."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["compress", "zstd"]


def compress(data: bytes, level: int) -> bytes:
    """With a checksum, so that damage shows."""
    parameter = zstd.CompressionParameter
    return zstd.compress(data, options={parameter.compression_level: level, parameter.checksum_flag: 1})
