"""The focused crawl: which links to fetch next for one category."""
