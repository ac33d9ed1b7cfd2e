"""Vectors in, categories out."""
