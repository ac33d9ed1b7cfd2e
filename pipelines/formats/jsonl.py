"""JSON Lines."""

import re
from collections.abc import Iterable

import msgspec

from pipelines.formats.output import open_output

# JSON allows these bare, but terminals obey the C1 controls and some readers take the others for line ends.
_UNSAFE = re.compile(rb"\xc2[\x80-\x9f]|\xe2\x80[\xa8\xa9]")


def write_jsonl(name: str, records: Iterable[object]) -> int:
    """Write the records in UTF-8 and say how many there were."""
    count = 0
    with open_output(name) as file:
        for record in records:
            file.write(json_line(record))
            count += 1
    return count


def json_line(record: object) -> bytes:
    return _UNSAFE.sub(lambda match: b"\\u%04x" % ord(match[0].decode()), msgspec.json.encode(record)) + b"\n"
