"""Running the scripts of pages that are empty without them."""
