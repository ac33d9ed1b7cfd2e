"""The directory spider."""
