"""Writing a crawl's progress to the store, so that a killed crawl can go on."""
