"""Cross-validation by site: examples in, frozen results out."""

from classifiers.evaluation.cross_validation import evaluate
from classifiers.evaluation.results import Evaluation
from classifiers.evaluation.variants import Variant

__all__ = ["Evaluation", "Variant", "evaluate"]
