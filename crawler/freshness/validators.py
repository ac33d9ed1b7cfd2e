"""Conditional requests, which let a server answer 304 and send nothing."""

_LONGEST = 500


def conditions(etag: str, last_modified: str) -> dict[str, str]:
    given = {"If-None-Match": etag, "If-Modified-Since": last_modified}
    return {
        name: value
        for name, value in given.items()
        if 0 < len(value) < _LONGEST and value.isascii() and value.isprintable()
    }
