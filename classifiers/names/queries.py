"""What the user wrote about each category, as a short document to compare pages with."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import expm1

from classifiers.documents import CategoryPath, Document, Terms
from classifiers.tree import lineage

# Of a term in the category's own name.
KEYWORD_WEIGHT = 0.8
ANCESTOR_WEIGHT = 0.4
# Shared among a description's terms as in a unit vector, so that a long one does not drown the name.
DESCRIPTION_WEIGHT = 1.0


@dataclass(frozen=True, slots=True)
class Name:
    """One node's own wording. The terms come from the tokenizer that made the pages'."""

    text: str
    """Its name in every language given."""
    terms: Sequence[str]
    keywords: Sequence[str] = ()
    description: Sequence[str] = ()
    needs_examples: bool = False
    """Whether the node stays out of the model unless examples put it there."""

    def weights(self) -> dict[str, float]:
        described = dict.fromkeys(self.description, DESCRIPTION_WEIGHT / max(4, len(set(self.description))) ** 0.5)
        return described | dict.fromkeys(self.keywords, KEYWORD_WEIGHT) | dict.fromkeys(self.terms, 1.0)


def standing(names: Mapping[CategoryPath, Name]) -> list[CategoryPath]:
    """The nodes that join a model even with no examples."""
    return [node for node, name in names.items() if not name.needs_examples]


def name_documents(categories: Iterable[CategoryPath], names: Mapping[CategoryPath, Name]) -> list[Document]:
    """A document for each category, with its own wording and, more faintly, its ancestors'."""
    wording = {node: name.weights() for node, name in names.items()}
    documents = []
    for path in categories:
        weights: dict[str, float] = {}
        for node in lineage(path):
            for term, weight in wording.get(node, {}).items():
                weights[term] = max(weights.get(term, 0), weight * (1 if node == path else ANCESTOR_WEIGHT))
        # Counts are damped by log1p on their way into a vector.
        terms = Terms(list(weights), [expm1(weight) for weight in weights.values()])
        documents.append(Document("", "", names[path].text if path in names else "", "", terms))
    return documents
