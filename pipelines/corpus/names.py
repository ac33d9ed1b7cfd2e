"""A store's tree as a classifier reads it: each category's names, keywords and description as terms."""

from dataclasses import replace

from classifiers.documents import CategoryPath
from classifiers.names.queries import Name
from classifiers.tree import Tree
from pipelines.db.contract import Store
from pipelines.db.tables import Category, Listing, Review
from pipelines.labels.categories import stored_categories
from pipelines.text.tokenizer import Tokenizer


def listed_categories(store: Store) -> set[CategoryPath]:
    """Those that a directory files something under, whether or not the page is stored."""
    return {each.path for rows in store.batches(Listing, 5000) for each in rows}


def names_of(store: Store, tokenizer: Tokenizer) -> dict[CategoryPath, Name]:
    """The given tree's nodes, and those that examples may be filed under."""
    given = {row.path: row for row in stored_categories(store)}
    reviewed = {path for rows in store.batches(Review, 5000) for each in rows for path in each.paths}
    nodes = Tree(given.keys() | listed_categories(store) | reviewed).nodes
    names = {node: name_of(given.get(node) or Category("", node), tokenizer) for node in nodes}
    return names if given else {node: replace(name, needs_examples=True) for node, name in names.items()}


def name_of(category: Category, tokenizer: Tokenizer) -> Name:
    text = "\n".join((category.path[-1], *category.other_names)).replace("_", " ")
    terms, keywords, description = map(tokenizer.terms, (text, "\n".join(category.keywords), category.description))
    return Name(text, terms, keywords, description)
