"""Bytes to tagged text and links, to terms, to weighted counts."""
