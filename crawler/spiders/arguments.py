"""The `-a NAME=VALUE` arguments."""

from collections.abc import Mapping, Sequence

from classifiers.errors import ShiwakeError
from crawler.directory.profiles import parse_profile, profile_source


def check_names(arguments: Mapping[str, str], known: Sequence[str]) -> None:
    for name in arguments:
        # Scrapyd names each job to its spider.
        if name not in (*known, "_job"):
            raise ShiwakeError(f"there is no argument -a {name.partition('://')[0]}; there is {', '.join(known)}")


def profile_text(name: str | None) -> str | None:
    """None where no profile is mentioned; empty for `-a profile=`, which goes back to guessing."""
    if not name:
        return name
    text = profile_source(name)
    parse_profile(text, name)
    return text
