"""The one error type that reaches the user."""


class TesseraError(Exception):
    """A failure whose message names its cause; the command line prints it and exits non-zero."""


class LinkError(TesseraError):
    """The line to a board has failed, so there is no point in trying the next implementation."""
