"""One category for a site, and its runner-up, from the probability of each node."""

from classifiers.documents import CategoryPath
from classifiers.tree import Tree
from pipelines.category_paths import is_under

LEAST_SCORE = 0.1


def settled(guess: CategoryPath, scores: dict[CategoryPath, float], tree: Tree) -> CategoryPath:
    """The model's guess, made wider while it is unlikely, and never less likely than its runner-up."""
    while guess:
        if (rival := runner_up(guess, scores, tree)) and scores[rival] > scores[guess]:
            guess = rival
        elif scores[guess] < LEAST_SCORE:
            guess = guess[:-1]
        else:
            break
    return guess


def runner_up(verdict: CategoryPath, scores: dict[CategoryPath, float], tree: Tree) -> CategoryPath:
    """A wider category always scores more, so a rival must be as specific as the verdict, where the tree allows."""
    leaves = set(tree.leaves.tolist())
    rivals = [
        (scores[path], path)
        for number, path in enumerate(tree.nodes)
        if (len(path) >= len(verdict) or number in leaves)
        and scores[path]
        and not (verdict and (is_under(path, verdict) or is_under(verdict, path)))
    ]
    return max(rivals)[1] if rivals else ()
