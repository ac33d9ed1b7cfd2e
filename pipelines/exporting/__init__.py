"""From the stored pages to files that others can use and cite."""
