"""A MongoDB database that lasts for one measurement, so that nobody's data is touched."""

import secrets
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

with warnings.catch_warnings(action="ignore"):
    from pymongo import MongoClient


@contextmanager
def scratch_database(server_url: str) -> Iterator[str]:
    name = f"shiwake_benchmark_{secrets.token_hex(4)}"
    with MongoClient(server_url) as client:
        try:
            yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
        finally:
            client.drop_database(name)


def bytes_on_disk(url: str) -> int:
    with MongoClient(url) as client:
        # Sizes lag until the next checkpoint.
        client.admin.command("fsync")
        sizes = client.get_default_database().command("dbStats")
    return int(sizes["storageSize"] + sizes["indexSize"])
