"""Small archives, and what a store made of them."""

import io
import zipfile

from pipelines.db.tables import TABLES, Listing


def capture(url, body=b"", *headers, status=200, year=2020, kind="text/html", about=(), record="response"):
    head = "\r\n".join([f"HTTP/1.1 {status} -", f"Content-Type: {kind}", *headers, "", ""])
    block = head.encode() + body if status else b""
    fields = [f"Type: {record}", f"Target-URI: {url}", f"Date: {year}-01-01T00:00:00Z", *about]
    lines = "".join(f"WARC-{field}\r\n" for field in fields)
    return f"WARC/1.0\r\n{lines}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


def revisit(url, *about, headers=(), profile="identical-payload-digest", **more):
    about = (f"Profile: http://netpreserve.org/warc/1.1/revisit/{profile}", *about)
    return capture(url, b"", *headers, about=about, record="revisit", **{"year": 2023, **more})


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def everything_in(store):
    return [store.find(table, {}, ("key",)) for table in TABLES]


def filed(store):
    return {each.url: each.path for each in store.find(Listing, {})}
