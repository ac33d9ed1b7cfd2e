"""Refusals and permissions by path, as Content-Usage lines and RSL licences give them."""

from collections.abc import Iterable

from protego import Protego


class PathRules:
    """Patterns are those of robots.txt. The longest that matches decides, and in a tie the refusal."""

    def __init__(self, rules: Iterable[tuple[str, bool]]) -> None:
        """Each rule is a pattern and whether it permits."""
        # robots.txt gives a tie to Allow, so that stands for a refusal here.
        lines = (f"{'Disallow' if permits else 'Allow'}: {'%20'.join(path.split())}" for path, permits in rules)
        self._refusals = Protego.parse("\n".join(["User-agent: *", "Disallow: /", *lines]))

    def refuses(self, url: str) -> bool:
        return self._refusals.can_fetch(url, "*")
