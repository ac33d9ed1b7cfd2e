"""Gets pages, and is what a person runs."""
