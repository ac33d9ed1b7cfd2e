"""Keyword search over the stored pages."""
