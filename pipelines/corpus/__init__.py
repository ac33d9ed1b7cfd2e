"""The stored pages as a labelled corpus."""
