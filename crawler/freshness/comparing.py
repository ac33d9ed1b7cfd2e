"""Measure how much of a page's text is left in a later version, to catch error notices in any wording."""

from typing import Protocol

_SAMPLE, _MOST_CHARACTERS = 64, 50_000
# Bytes of UTF-8, in which a sentence is about as long in Japanese as in English.
_FEWEST_BYTES, _LONGEST_NOTICE = 80, 3000


class Text(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def text(self) -> str: ...

    @property
    def main_text(self) -> str: ...


def runs_of(text: str) -> set[int]:
    """Hash the text's runs of characters, to integers small enough for any store."""
    # A first crawl need not pay for NumPy.
    from pipelines.junk.sketches import shingles, squeezed

    return set((shingles(squeezed(text[:_MOST_CHARACTERS])) >> 32).tolist())


def sample_of(hashes: set[int]) -> tuple[int, ...]:
    return tuple(sorted(hashes)[:_SAMPLE])


def share(part: set[int] | tuple[int, ...], whole: set[int]) -> float:
    """Return the fraction of `part` that is in `whole`."""
    return len(whole.intersection(part)) / len(part) if part else float(not whole)


def is_same_page(old: Text, new: Text) -> bool:
    """Compare in both directions, since a front page may show the whole of an article."""
    before, after = runs_of(old.main_text), runs_of(new.main_text)
    return share(before, after) >= 0.5 and share(after, before) >= 0.5


def drastic_change(old: Text, new: Text) -> str:
    """Describe the change if a page has become short and unlike its old text; else return an empty string."""
    before, after = _size(old.main_text), _size(new.main_text)
    if not after:
        return "it has no text any more" if before else ""
    if before < _FEWEST_BYTES:
        return ""
    kept = share(runs_of(old.main_text), runs_of(new.main_text))
    # Around a notice, the site's menus and footer pass for main text, so only what is new tells its length.
    known = set(old.text.splitlines())
    added = _size("\n".join(line for line in new.main_text.splitlines() if line not in known))
    is_gutted = after < before / 3 or (kept < 1 / 3 and added < before * (1 - kept) / 2)
    is_replaced = added < _LONGEST_NOTICE and kept < (0.05 if old.title == new.title else 0.2)
    if is_gutted or is_replaced:
        return f"it has {kept:.0%} of its {before:,} bytes of text, and {added:,} new ones"
    return ""


def _size(text: str) -> int:
    return len(text.strip().encode(errors="replace"))
