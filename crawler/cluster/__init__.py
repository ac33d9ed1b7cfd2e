"""One crawl in many processes. They meet only in the store; Ray, or a person, starts them."""
