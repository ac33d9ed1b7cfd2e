"""What the crawler may fetch, and how often."""
