"""Writing stored responses as WARC."""

import http.client
import re
import uuid
from collections.abc import Iterable
from importlib.metadata import version
from io import BytesIO
from typing import Any

from warcio.recordbuilder import RecordBuilder
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from pipelines.db import bodies
from pipelines.db.tables import RawResponse
from pipelines.formats.compression import compressing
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


def write_warc(name: str, responses: Iterable[tuple[str, str, RawResponse]], compression: str = "") -> int:
    """Write each response with its URL and time, and say how many there were."""
    # Readers seek to a record, so each is a gzip member or a zstd frame of its own. WARC has no such rule for xz.
    of_file, of_record = ("xz", "") if compression == "xz" else ("", compression)
    builder, count = RecordBuilder(warc_version="1.1"), 0

    def write(record: Any) -> None:
        WARCWriter(whole := BytesIO(), gzip=False, warc_version="1.1").write_record(record)
        with compressing(file, of_record) as stream:
            stream.write(whole.getvalue())

    def write_body(url: str, kind: str, body: bytes, fields: dict[str, str], **more: object) -> None:
        write(builder.create_warc_record(url, kind, BytesIO(body), len(body), warc_headers_dict=fields, **more))

    with open_output(name, of_file) as file:
        about = {"software": f"shiwake/{version('shiwake')}", "format": "WARC File Format 1.1"}
        write(builder.create_warcinfo_record("", about))
        for url, fetched_at, response in responses:
            body, own_id = bodies.unpack(response.body), _record_id("response", url, fetched_at)
            fields = {"WARC-Record-ID": own_id, "WARC-Date": fetched_at}
            write_body(url, "response", body, fields, http_headers=_http_headers(response, len(body)))
            if response.rendered:
                fields |= {"WARC-Record-ID": _record_id("conversion", url, fetched_at), "WARC-Refers-To": own_id}
                rendered = bodies.unpack(response.rendered)
                write_body(url, "conversion", rendered, fields, warc_content_type=RENDERED_TYPE)
            count += 1
    return count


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
