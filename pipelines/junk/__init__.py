"""Pages that are of no use to a corpus: notices in place of content, and copies of other pages."""
