"""Reading a category tree from a file: paths, an outline, tier columns, or ids and parents."""
