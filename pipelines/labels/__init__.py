"""Category paths, and the labels that a page has."""
