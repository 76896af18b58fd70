"""The one error type that reaches the user."""


class TesseraError(Exception):
    """A failure whose message names its cause; the command line prints it and exits non-zero."""
