"""Hierarchical classifiers, and the training, calibration and evaluation around them."""
