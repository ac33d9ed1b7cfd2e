"""A classifier on a multilingual sentence model. Using it needs the `embedding` extra; importing it does not."""

from classifiers.embedding.classifier import Embedding, EmbeddingOptions

__all__ = ["Embedding", "EmbeddingOptions"]
