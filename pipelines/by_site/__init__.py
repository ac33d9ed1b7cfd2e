"""A row for each site: the inputs, what the crawl made of each, and one verdict from its pages."""
