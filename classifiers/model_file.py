"""The wrapping of a saved model: a signature, a format version, and a compressed body with a checksum."""

import struct
import zlib

from classifiers.errors import ShiwakeError

SIGNATURE = b"shiwake model\n"
FORMAT_VERSION = 1
DAMAGED = "The saved model is damaged. Run `shiwake train` to make a new one."

_HEADER = struct.Struct(f"<{len(SIGNATURE)}sH")


def seal(body: bytes) -> bytes:
    return _HEADER.pack(SIGNATURE, FORMAT_VERSION) + zlib.compress(body, level=1)


def unseal(data: bytes) -> bytes:
    if len(data) < _HEADER.size or not data.startswith(SIGNATURE):
        raise ShiwakeError(DAMAGED)
    version = _HEADER.unpack_from(data)[1]
    if version != FORMAT_VERSION:
        upgrade = "Upgrade shiwake, or run" if version > FORMAT_VERSION else "Run"
        raise ShiwakeError(
            f"The saved model has format {version}, and this shiwake reads format {FORMAT_VERSION}. "
            f"{upgrade} `shiwake train` to make a new one."
        )
    try:
        return zlib.decompress(data[_HEADER.size :])
    except zlib.error as error:
        raise ShiwakeError(DAMAGED) from error
