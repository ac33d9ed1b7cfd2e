"""The addresses that a domain given without a scheme may stand for."""

from pipelines.net.urls import resolve, split


def next_guess(url: str) -> str | None:
    """The order is https, http, and then both again with `www.`."""
    scheme, _, rest = url.partition("://")
    if scheme == "https":
        return resolve(f"http://{rest}")
    # `www.` before an IP address does not resolve.
    return None if split(url).host.startswith("www.") else resolve(f"https://www.{rest}")
