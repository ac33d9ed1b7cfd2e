"""Stored text as Markdown. The words come from the store, and only their structure from the page's HTML."""
