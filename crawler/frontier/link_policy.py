"""A user's say in which links are followed, and in what order."""

from pkgutil import resolve_name

from classifiers.errors import ShiwakeError
from pipelines.text.content import Link


class LinkPolicy:
    """Subclass this, and name the class in SHIWAKE_LINK_POLICY. It is asked after the built-in link rules.

    Both methods must depend on their arguments alone: they are asked again about stored links when settings change.
    """

    def refuse(self, page_url: str, link: Link) -> str:
        """The reason not to follow a link on the page at `page_url`, which `why` shows; empty to follow it."""
        return ""

    def priority(self, link: Link, depth: int) -> float:
        """Links with a higher number are fetched earlier. At 0, the nearest to a listed page go first."""
        return 0


def load_link_policy(path: str) -> LinkPolicy:
    if not path:
        return LinkPolicy()
    try:
        policy: LinkPolicy = resolve_name(path)()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise ShiwakeError(f"cannot load SHIWAKE_LINK_POLICY: {error}") from error
    if missing := [name for name in ("refuse", "priority") if not callable(getattr(policy, name, None))]:
        raise ShiwakeError(f"the link policy {path} has no method {missing[0]}; subclass crawler.api.LinkPolicy")
    return policy
