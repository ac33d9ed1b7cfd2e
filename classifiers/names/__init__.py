"""Learning from the names of categories: they, and the unlabelled pages that match them, become pseudo-examples."""
