"""How far links, tags and sites are trusted. A model keeps the values that suited its examples."""

import msgspec


class Emphasis(msgspec.Struct, frozen=True):
    """The defaults suit a directory of sites by topic."""

    links: float = 1.0
    """Multiplies the policy's link weights."""
    tags: bool = True
    """Whether a term counts for more inside a heading or other emphasis."""
    site_discount: float = 0.5
    """A site's n examples of one category each count as n to the power of minus this."""
