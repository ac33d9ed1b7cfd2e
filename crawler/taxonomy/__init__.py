"""The category tree: directories, their category pages and their listings."""
