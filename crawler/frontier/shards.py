"""Which of a crawl's processes owns a host."""

import hashlib
from dataclasses import dataclass

from pipelines.net.sites import registered_domain
from pipelines.net.urls import split


@dataclass(frozen=True, slots=True)
class Shard:
    """One of a crawl's processes. Only a host's own shard sends it requests and writes its URLs' records."""

    number: int
    count: int
    """0 for a crawl in one process."""

    def number_for_host(self, host: str) -> int:
        if self.count < 2:
            return 0
        return int.from_bytes(hashlib.blake2b(registered_domain(host).encode(), digest_size=8).digest()) % self.count

    def number_for(self, url: str) -> int:
        """Return the shard that owns a URL, or a listing by its key. An imported page's listing may be empty."""
        return self.number_for_host(split(url).host) if self.count > 1 and url else 0

    def owns_host(self, host: str) -> bool:
        return self.number_for_host(host) == self.number

    def owns(self, url: str) -> bool:
        return self.number_for(url) == self.number

    def share_of(self, limit: int) -> int:
        return max(1, divide(limit, self.count or 1)[self.number])


def divide(total: int, parts: int) -> list[int]:
    each, over = divmod(total, parts)
    return [each + (number < over) for number in range(parts)]


UNSHARDED = Shard(0, 0)
