"""Keeping a corpus fresh: when to look again, and what follows from what is found."""
