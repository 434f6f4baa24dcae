"""What halocell raises and warns of. This file needs nothing but the standard library."""

from typing import Any


class Error(Exception):
    """The machine, a library or halocell itself failed. The base of all that halocell raises."""

    result: Any = None
    """What the call would have returned, where it failed with a result."""


class InputError(Error, ValueError):
    """A rule, size, keyword or file is wrong, or the job cannot fit. No second try can mend it."""


class ArgumentError(InputError, TypeError):
    """There is no such keyword, or its value is of the wrong type."""


class Stopped(Error):
    """A signal or a time limit has stopped the run at a checkpoint. Its `result` is the record so far."""


class HalocellWarning(UserWarning):
    """What the program would print as a warning."""
