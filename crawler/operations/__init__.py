"""Whole jobs, such as a crawl or a re-crawl, for the API and the commands to call."""
