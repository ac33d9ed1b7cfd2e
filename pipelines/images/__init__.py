"""Ranking images by whether the page around each is really about a keyword."""
