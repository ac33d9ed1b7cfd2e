"""Katayama's method (1998, chapter 5): compare a page with sibling categories, from the top of the tree down."""

from classifiers.centroid.classifier import Centroid, CentroidOptions

__all__ = ["Centroid", "CentroidOptions"]
