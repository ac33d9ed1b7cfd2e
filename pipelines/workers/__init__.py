"""Worker processes, and the ways to give them work."""
