"""The wrapping of a saved model: a signature, a format version, and a compressed body with a checksum."""

import struct
import zlib

from classifiers.errors import DamagedModel, ShiwakeError
from classifiers.zstandard import compress, zstd

SIGNATURE = b"shiwake model\n"
FORMAT_VERSION = 2
"""Format 1 has the same body, compressed with zlib."""

_HEADER = struct.Struct(f"<{len(SIGNATURE)}sH")
# Real models shrink to about half. A small one, with few distinct values, may shrink much more.
_MOST_INFLATION, _ALWAYS_INFLATED = 32, 16 * 2**20


def seal(body: bytes) -> bytes:
    header = _HEADER.pack(SIGNATURE, FORMAT_VERSION)
    sealed = header + compress(body, 1)
    # What would look like a decompression bomb is stored as it is, which only zlib can do.
    return sealed if len(body) < _most_inflated(sealed) else _HEADER.pack(SIGNATURE, 1) + zlib.compress(body, level=0)


def unseal(data: bytes) -> bytes:
    if len(data) < _HEADER.size or not data.startswith(SIGNATURE):
        raise DamagedModel
    version = _HEADER.unpack_from(data)[1]
    if version not in (1, FORMAT_VERSION):
        upgrade = "Upgrade shiwake, or run" if version > FORMAT_VERSION else "Run"
        raise ShiwakeError(
            f"The saved model has format {version}, and this shiwake reads format {FORMAT_VERSION}. "
            f"{upgrade} `shiwake train` to make a new one."
        )
    inflater = zlib.decompressobj() if version == 1 else zstd.ZstdDecompressor()
    try:
        body = inflater.decompress(data[_HEADER.size :], _most_inflated(data))
    except (zlib.error, zstd.ZstdError) as error:
        raise DamagedModel from error
    if not inflater.eof:
        raise DamagedModel
    return body


def _most_inflated(sealed: bytes) -> int:
    return _ALWAYS_INFLATED + _MOST_INFLATION * len(sealed)
