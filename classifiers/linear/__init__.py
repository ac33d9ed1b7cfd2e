"""The default classifier: sparse linear scores for each category and for its ancestors."""

from classifiers.linear.classifier import Linear, LinearOptions

__all__ = ["Linear", "LinearOptions"]
