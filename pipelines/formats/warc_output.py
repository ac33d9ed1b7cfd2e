"""Writing stored responses as WARC."""

import http.client
import re
import uuid
import zlib
from collections.abc import Iterable
from importlib.metadata import version
from io import BytesIO
from typing import Any

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from pipelines.db.tables import RawResponse
from pipelines.formats.output import open_output
from pipelines.records import RENDERED_TYPE

# The stored body is decoded, so headers about its transfer, and digests of that, would be false.
_NOT_KEPT = frozenset(
    ["content-encoding", "content-length", "transfer-encoding", "content-md5", "content-digest", "repr-digest",
     "digest", "set-cookie"]
)  # fmt: skip
_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]+")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def write_warc(name: str, responses: Iterable[tuple[str, str, RawResponse]]) -> int:
    """Write each response with its URL and time, and say how many there were."""
    count, zipped = 0, name.lower().endswith(".gz")
    # Readers seek to a record, so each is a gzip member of its own.
    with open_output(name, compress=not zipped) as file:
        writer = WARCWriter(file, gzip=zipped, warc_version="1.1")
        about = {"software": f"shiwake/{version('shiwake')}", "format": "WARC File Format 1.1"}
        writer.write_record(writer.create_warcinfo_record("", about))
        for url, fetched_at, response in responses:
            body, own_id = zlib.decompress(response.body), _record_id("response", url, fetched_at)
            fields = {"WARC-Record-ID": own_id, "WARC-Date": fetched_at}
            _write(writer, url, "response", body, fields, http_headers=_http_headers(response, len(body)))
            if response.rendered:
                fields |= {"WARC-Record-ID": _record_id("conversion", url, fetched_at), "WARC-Refers-To": own_id}
                rendered = zlib.decompress(response.rendered)
                _write(writer, url, "conversion", rendered, fields, warc_content_type=RENDERED_TYPE)
            count += 1
    return count


def _write(writer: Any, url: str, kind: str, body: bytes, fields: dict[str, str], **more: object) -> None:
    record = writer.create_warc_record(url, kind, BytesIO(body), len(body), warc_headers_dict=fields, **more)
    writer.write_record(record)


def _http_headers(response: RawResponse, length: int) -> Any:
    headers = [
        # warcio would encode the whole of a value that is not ASCII, and so spoil a charset beside it.
        (name, _NOT_ASCII.sub(lambda match: "%" + match[0].encode().hex("%").upper(), _CONTROLS.sub(" ", value)))
        for name, value in response.headers
        if _NAME.fullmatch(name) and name.lower() not in _NOT_KEPT
    ]
    status = f"{response.status} {http.client.responses.get(response.status, 'Unknown')}"
    return StatusAndHeaders(status, [*headers, ("Content-Length", str(length))], protocol="HTTP/1.1")


def _record_id(*parts: str) -> str:
    return f"<{uuid.uuid5(uuid.NAMESPACE_URL, ' '.join(parts)).urn}>"
