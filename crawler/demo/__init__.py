"""A made-up directory to crawl with no network."""
