"""Masking personal data in exported records."""
