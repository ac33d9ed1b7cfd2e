"""The addresses that a domain given without a scheme may stand for."""

from pipelines.net.urls import resolve, split


def next_guess(url: str) -> str | None:
    """The order is https, http, and then both again with `www.`."""
    scheme, _, rest = url.partition("://")
    if scheme == "https":
        return resolve(f"http://{rest}")
    # `www.` before an IP address does not resolve.
    return None if split(url).host.startswith("www.") else resolve(f"https://www.{rest}")


def guess_before(url: str) -> str:
    """The address whose `next_guess` this is; empty if there is none."""
    scheme, _, rest = url.partition("://")
    if scheme == "http":
        return f"https://{rest}"
    return f"http://{rest.removeprefix('www.')}" if rest.startswith("www.") else ""
