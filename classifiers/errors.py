"""The one error that is shown to a person as a line, with no traceback."""


class ShiwakeError(Exception):
    """A fault that the user can mend. The message names the cause and, where there is one, the cure."""


class DamagedModel(ShiwakeError):
    """A saved model's bytes make no sense."""

    def __init__(self, message: str = "The saved model is damaged. Run `shiwake train` to make a new one.") -> None:
        super().__init__(message)
