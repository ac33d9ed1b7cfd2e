"""Finding the pages that are unusual for their topic."""
