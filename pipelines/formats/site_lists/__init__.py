"""Readers of lists of sites: plain text, CSV, xlsx, sitemaps and feeds. Each streams, whatever the size."""
