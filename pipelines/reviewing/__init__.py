"""Correcting labels by hand: which pages to show first, and what becomes of the decisions."""
