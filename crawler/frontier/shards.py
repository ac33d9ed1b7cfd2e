"""Which of a crawl's processes answers for a host."""

import hashlib
from dataclasses import dataclass

from pipelines.net.sites import registered_domain
from pipelines.net.urls import split


@dataclass(frozen=True, slots=True)
class Shard:
    """Only a host's own shard sends it requests, and only that one writes its URLs' entries."""

    number: int
    count: int
    """0 for a crawl in one process."""

    def number_for_host(self, host: str) -> int:
        if self.count < 2:
            return 0
        return int.from_bytes(hashlib.blake2b(registered_domain(host).encode(), digest_size=8).digest()) % self.count

    def number_for(self, url: str) -> int:
        """Also of a listing, whose key is its URL. An imported page may have none."""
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
