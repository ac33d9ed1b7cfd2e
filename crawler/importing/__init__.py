"""Reading files of pages and of listings into a store."""
