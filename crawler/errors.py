"""Errors that a caller may want to tell apart."""

from classifiers.errors import ShiwakeError


class RunFailed(ShiwakeError):
    """A run came to its end, but could not read its directory or nearly any page."""
