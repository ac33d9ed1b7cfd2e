"""Reads a category page: subcategories, listings and next pages."""
