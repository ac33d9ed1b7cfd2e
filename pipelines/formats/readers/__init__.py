"""Readers of the files that `import` takes, other than its own JSON Lines."""
