"""The one error that is shown to a person as a line, with no traceback."""


class ShiwakeError(Exception):
    """A fault that the user can mend. The message names the cause and, where there is one, the cure."""
