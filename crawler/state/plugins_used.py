"""The link policy and the spider that a store's sites are crawled with. It only names them, and never loads one."""

from collections.abc import Mapping
from typing import Any

from classifiers.errors import ShiwakeError
from pipelines.db.contract import Store
from pipelines.db.notes import Fact

LINK_POLICY = Fact("link_policy", str)
SITE_SPIDER = Fact("site_spider", str)


def check_link_policy(store: Store, given: Mapping[str, Any]) -> None:
    """Without it, the next run would follow every link that it has refused."""
    if "link_policy" not in given and (policy := LINK_POLICY.read(store)):
        raise ShiwakeError(
            f"{store.name} is crawled with a link policy; give it again with -s SHIWAKE_LINK_POLICY={policy},"
            " or -s SHIWAKE_LINK_POLICY= to do without from now on"
        )
