"""Applies the policy (URL rules, least precision, none of these) to the categories chosen for a page."""

from dataclasses import dataclass

from classifiers.arrays import Floats
from classifiers.decisions import back_off, ranked
from classifiers.documents import Guess
from classifiers.policy import Policy
from classifiers.tree import Tree
from classifiers.url_rules import descend, starting_points


@dataclass(frozen=True, slots=True)
class PageDecision:
    """All that the model makes of one page. The arrays have a value for each node."""

    url: str
    guesses: list[Guess]
    shares: Floats
    probabilities: Floats
    placed: bool
    """False for a page that is empty or foreign: its scores are no guide."""

    def under(self, policy: Policy, tree: Tree) -> list[Guess]:
        guesses = self.guesses if self.placed else []
        if policy.min_precision:
            paths = (back_off(guess.path, self.probabilities, tree, policy.min_precision) for guess in guesses)
            guesses = ranked(paths, self.probabilities, tree)
        # Rules come last: they are the user's own knowledge, so no threshold overrules them.
        for start in starting_points(policy.url_rules, self.url, tree):
            if not any(guess.path[: len(start)] == start for guess in guesses):
                path = descend(start, self.shares, tree, policy.min_precision) if self.placed else start
                others = [guess for guess in guesses if path[: len(guess.path)] != guess.path]
                guesses = sorted(others + ranked([path], self.probabilities, tree), key=lambda guess: -guess.score)
        return guesses
